add_executable(bench-anf main.cpp)
target_link_libraries(bench-anf PRIVATE graft::python)
