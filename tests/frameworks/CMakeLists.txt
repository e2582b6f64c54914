add_executable(print_tables print_tables.cpp)
target_link_libraries(print_tables PRIVATE graft::python graft::tool)
target_compile_options(print_tables PRIVATE -O0)
