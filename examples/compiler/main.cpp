// A small compiler: lowers each function of a Python file, optimises it, and writes it out.
//     small-compiler model.py                  Python that runs
//     small-compiler --emit anf model.py       the graph as text

#include <graft/anf/forms.hpp>
#include <graft/tool/opt_main.hpp>

#include "optimise.hpp"

namespace {

using namespace graft;

struct Optimise {
    Result<> operator()(anf::Module& module) const {
        GRAFT_TRY(compiler::optimise(module));
        return {};
    }
};

}  // namespace

int main(int argc, char** argv) {
    using Compiler = Pipeline<py::Adapter<py::StaticResolver<>>, anf::PythonEmitter<Optimise>>;
    return opt_main<Compiler, anf::TextEmitter<Optimise>, anf::GraphvizEmitter<Optimise>>(argc, argv, {});
}
