add_executable(graft-opt main.cpp)
target_link_libraries(graft-opt PRIVATE graft::python graft::tool)
install(TARGETS graft-opt)
