// Prints the milliseconds that the Python files under a folder take to parse and build, and then to lower.

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <graft/anf/forms.hpp>
#include <sstream>

int main(int argc, char** argv) {
    using namespace graft;
    using Clock = std::chrono::steady_clock;
    if (argc != 2) return std::fputs("usage: bench-anf FOLDER\n", stderr), 2;

    const py::Adapter<py::StaticResolver<>> adapter;
    std::chrono::duration<double, std::milli> building{};
    std::chrono::duration<double, std::milli> lowering{};
    std::size_t nodes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{argv[1]}) {
        if (entry.path().extension() != ".py") continue;
        std::ostringstream bytes;
        bytes << std::ifstream{entry.path(), std::ios::binary}.rdbuf();
        Input input{entry.path().string(), bytes.str()};

        const auto start = Clock::now();
        Result<py::Module> source = adapter.read(std::move(input));
        if (!source || !adapter.lower(*source, nullptr))
            return std::fprintf(stderr, "cannot read %s\n", entry.path().c_str()), 2;
        const auto built = Clock::now();
        nodes += anf::lower(*source).size();
        lowering += Clock::now() - built;
        building += built - start;
    }
    std::printf("%f %f %zu\n", building.count(), lowering.count(), nodes);
}
