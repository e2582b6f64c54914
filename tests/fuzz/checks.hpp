#pragma once

#include <cstdio>
#include <graft/frameworks/mindspore.hpp>
#include <graft/frameworks/torch.hpp>
#include <graft/python/emit/forms.hpp>
#include <graft/python/python.hpp>

namespace fuzz {

using namespace graft;

using Source = Pipeline<py::Adapter<py::StaticResolver<Torch, MindSpore>>, py::SourceEmitter>;

template <class T>
void require(const Result<T>& result, std::string_view text = {}) {
    if (result) return;
    std::fprintf(stderr, "%s\n", concat(text, '\n', result.error().describe("finding")).c_str());
    std::abort();
}

/// An emitter of Python may refuse to pass a limit of nesting, or to write what the file's encoding cannot hold.
inline void require_python(const Result<std::string>& output, const py::Module& module) {
    if (output) return require(py::parse(*output), *output);
    const bool is_at_limit = output.error().message.find("too many") != std::string::npos;
    if (!is_at_limit && module.source.encoding.empty()) require(output);
}

}  // namespace fuzz
