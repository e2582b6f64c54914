// build-graphs FOLDER: parses each Python file and builds the graph of every function in it.

#include <cstdio>
#include <graft/frameworks/torch.hpp>
#include <graft/python/python.hpp>
#include <graft/tool/files.hpp>

int main(int argc, char** argv) {
    using namespace graft;
    const Pipeline<py::Adapter<py::StaticResolver<Torch>>, py::SourceEmitter> pipeline;
    std::size_t nodes = 0;
    for (const tool::Found& file : tool::find_files({argv + 1, argv + argc}, ".py")) {
        Result<std::string> bytes = tool::read_file(file.path);
        const Result<py::Module> module = bytes ? pipeline.read({file.path, std::move(*bytes)}) : fail(bytes.error());
        if (!module) {
            std::fprintf(stderr, "%s\n", module.error().describe(file.path).c_str());
            return 2;
        }
        nodes += module->size();
    }
    std::printf("%zu nodes\n", nodes);
}
