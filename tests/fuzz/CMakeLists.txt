# libFuzzer needs Clang, so tests/fuzz/run builds these itself. This file keeps them out of the Catch2 programs.
