# Three translation units, so that a change to the rules does not compile the command line again.
add_executable(graft-opt main.cpp engine.cpp rules.cpp)
target_link_libraries(graft-opt PRIVATE graft::python graft::tool)
# Loading the C++ library takes a fifth of a run on one small file.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" GRAFT_HAS_STATIC_RUNTIME)
if(GRAFT_HAS_STATIC_RUNTIME AND LINUX)
  target_link_options(graft-opt PRIVATE -static-libstdc++ -static-libgcc)
endif()
install(TARGETS graft-opt)
