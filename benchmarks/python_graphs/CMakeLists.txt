add_executable(build-graphs main.cpp)
target_link_libraries(build-graphs PRIVATE graft::python graft::tool)
