#include <graft/tool/front_end.hpp>

graft::tool::Engine& python_engine();

int main(int argc, char** argv) { return graft::opt_main(argc, argv, python_engine()); }
