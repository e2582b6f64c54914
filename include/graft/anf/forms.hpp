#pragma once

// Emitters of Python's graph that lower it first.

#include <graft/anf/emit/dot.hpp>
#include <graft/anf/emit/python.hpp>
#include <graft/anf/lower.hpp>
#include <graft/python/adapter/adapter.hpp>
#include <graft/python/resolver/static_resolver.hpp>

namespace graft::anf {

/// The whole graph of a file. Lowering asks nothing about names, so no framework is known.
inline Result<py::Module> read(Input input) {
    return Pipeline<py::Adapter<py::StaticResolver<>>, py::SourceEmitter>{}.read(std::move(input));
}

struct NoPass {
    Result<> operator()(Module& /*module*/) const { return {}; }
};

/// Lowers, runs a compiler's `Pass` on the Module, verifies it, and has `Self::write` give the text.
template <class Self, class Pass>
struct Lowering {
    Result<std::string> emit(const py::Program& source, Report& report) const {
        GRAFT_LET(module, compile(source));
        report.refusals.insert(report.refusals.end(), module.refusals.begin(), module.refusals.end());
        return Self::write(module, source, report);
    }
    Result<std::string> emit(const py::Program& source) const {
        Report ignored;
        return emit(source, ignored);
    }

    static Result<Module> compile(const py::Program& source) {
        Module module = lower(source);
        GRAFT_TRY(Pass{}(module));
        GRAFT_TRY(verify(module));
        return module;
    }
};

template <class Pass = NoPass>
struct TextEmitter : Lowering<TextEmitter<Pass>, Pass> {
    static constexpr std::string_view name = "anf";
    static Result<std::string> write(const Module& module, const py::Program& /*source*/, Report& /*report*/) {
        return to_text(module);
    }
};

template <class Pass = NoPass>
struct GraphvizEmitter : Lowering<GraphvizEmitter<Pass>, Pass> {
    static constexpr std::string_view name = "anf-dot";
    static Result<std::string> write(const Module& module, const py::Program& /*source*/, Report& /*report*/) {
        return to_dot(module);
    }
};

template <class Pass = NoPass>
struct PythonEmitter : Lowering<PythonEmitter<Pass>, Pass> {
    static constexpr std::string_view name = "anf-python";
    static Result<std::string> write(const Module& module, const py::Program& source, Report& report) {
        if (source.changes.empty()) return to_python(module, source.source, &report.refusals);
        // What rules changed outside the lowered functions, such as an import, is not in the text yet.
        GRAFT_LET(rewritten, py::SourceEmitter{}.emit(source));
        GRAFT_LET(again, read({source.path, std::move(rewritten)}));
        GRAFT_LET(lowered, PythonEmitter::compile(again));
        return to_python(lowered, again.source, &report.refusals);
    }
};

using Forms = Emitters<TextEmitter<>, GraphvizEmitter<>, PythonEmitter<>>;

}  // namespace graft::anf
