add_executable(python-probe probe.cpp)
target_link_libraries(python-probe PRIVATE graft::python)
target_compile_options(python-probe PRIVATE -O1 -UNDEBUG)
