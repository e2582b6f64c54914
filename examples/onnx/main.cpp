#include <graft/tool/opt_main.hpp>

#include "adapter.hpp"
#include "emitter.hpp"
#include "rules.hpp"

int main(int argc, char** argv) {
    using namespace onnx_opt;
    return opt_main<Pipeline<OnnxAdapter, OnnxEmitter>>(argc, argv, pack);
}
