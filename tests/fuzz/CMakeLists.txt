# libFuzzer needs Clang, so tests/fuzz/run builds these itself. This target is here for the linter.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL parser.cpp emitters.cpp rule_files.cpp parts/grafting.cpp)
target_link_libraries(fuzz_targets PRIVATE graft::python)
