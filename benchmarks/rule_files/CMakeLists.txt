add_executable(rule-file-benchmark main.cpp)
target_link_libraries(rule-file-benchmark PRIVATE graft::python)
