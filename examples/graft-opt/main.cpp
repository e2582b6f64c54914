#include <graft/frameworks/torch_rules.hpp>
#include <graft/tool/opt_main.hpp>

int main(int argc, char** argv) {
    using namespace graft;
    using Source = Pipeline<py::Adapter<py::StaticResolver<Torch>>, py::SourceEmitter>;
    return opt_main<Source>(argc, argv, torch::pack);
}
