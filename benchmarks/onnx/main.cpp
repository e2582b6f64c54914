// bench_onnx IN OUT   rewrites a model, and prints the milliseconds that the rewriting alone took

#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>

#include "adapter.hpp"
#include "emitter.hpp"
#include "rules.hpp"

namespace {

graft::Result<double> run(const char* input, const char* output) {
    using namespace onnx_opt;
    std::ostringstream bytes;
    bytes << std::ifstream{input, std::ios::binary}.rdbuf();
    GRAFT_LET(model, OnnxAdapter::read({input, bytes.str()}));
    const auto start = std::chrono::steady_clock::now();
    GRAFT_TRY(rewrite(model, pack));
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    GRAFT_LET(result, OnnxEmitter::emit(model));
    std::ofstream{output, std::ios::binary} << result;
    return taken.count();
}

}  // namespace

int main(int argc, char** argv) {
    const graft::Result<double> taken = argc == 3 ? run(argv[1], argv[2]) : graft::fail("give two paths");
    if (!taken) std::cerr << taken.error().message << '\n';
    if (taken) std::cout << *taken << '\n';
    return taken ? 0 : 2;
}
