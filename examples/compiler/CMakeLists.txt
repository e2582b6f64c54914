add_executable(small-compiler main.cpp)
target_link_libraries(small-compiler PRIVATE graft::python graft::tool)
