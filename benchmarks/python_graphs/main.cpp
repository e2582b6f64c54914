// build-graphs FOLDER: parses each Python file and builds the graph of every function in it.

#include <cstdio>
#include <filesystem>
#include <graft/frameworks/torch.hpp>
#include <graft/python/python.hpp>
#include <graft/tool/files.hpp>
#include <graft/tool/heap.hpp>

int main(int argc, char** argv) {
    using namespace graft;
    const Pipeline<py::Adapter<py::StaticResolver<Torch>>, py::SourceEmitter> pipeline;
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(argc > 1 ? argv[1] : ".")) {
        if (entry.path().native().ends_with(".py")) paths.push_back(entry.path());
    }
    tool::prepare_heap(paths.size());
    std::size_t nodes = 0;
    for (const std::string& path : paths) {
        Result<std::string> bytes = tool::read_file(path);
        const Result<py::Module> module = bytes ? pipeline.read({path, std::move(*bytes)}) : fail(bytes.error());
        if (!module) {
            std::fprintf(stderr, "%s\n", module.error().describe(path).c_str());
            return 2;
        }
        nodes += module->size();
    }
    std::printf("%zu nodes\n", nodes);
}
