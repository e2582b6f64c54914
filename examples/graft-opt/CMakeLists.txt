# Three translation units, so that a change to the rules does not compile the command line again.
add_executable(graft-opt main.cpp engine.cpp rules.cpp)
target_link_libraries(graft-opt PRIVATE graft::python graft::tool)
install(TARGETS graft-opt)
