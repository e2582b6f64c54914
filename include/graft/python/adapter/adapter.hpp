#pragma once

#include <graft/io/pipeline.hpp>
#include <graft/python/adapter/interest.hpp>
#include <graft/python/adapter/lower_statements.hpp>
#include <graft/python/adapter/module.hpp>
#include <graft/python/syntax/parse.hpp>

namespace graft::py {

/// Builds the graph of a parsed module whose `names` are set: all of it, or with a demand the functions that may meet
/// it.
inline void lower(Program& program, const Demand* demand) {
    if (demand == nullptr) {
        program.reserve(program.source.ast.size());
        program.origins.reserve(program.source.ast.size());
    }
    const Scopes scopes{program, Interest{program, demand}};
    lowering::Statements{program, scopes}.module();
}

/// Reads Python source into a Module.
template <Resolver R>
struct Adapter {
    using Document = Module;
    struct Summary : py::Summary {
        Outline outline;
    };
    static constexpr std::string_view extension = ".py";

    R resolver{};

    Result<Module> read(Input input) const {
        GRAFT_LET(source, parse(std::move(input.bytes)));
        return Module{std::move(input.path), std::move(source)};
    }

    Result<> lower(Module& module, const Demand* demand) const {
        if (demand != nullptr && demand->empty()) return {};
        module.names = resolver.names(module.source, module.path);
        py::lower(module, demand);
        return {};
    }

    [[nodiscard]] Summary summarise(const Module& module) const {
        return {Survey{module.source, module.path}.run(), Outline{module.source}};
    }

    template <std::derived_from<py::Summary> S = py::Summary>
    void learn(const std::vector<std::shared_ptr<const S>>& summaries)
        requires requires { resolver.learn(Summaries{}); }
    {
        resolver.learn({summaries.begin(), summaries.end()});
    }

    /// Call it after `learn`, as a rule's operations may have aliases in any file.
    [[nodiscard]] Sieve sieve(const Demand& demand) const { return {resolver, demand}; }

    [[nodiscard]] static bool concerns(const Summary& summary, const Sieve& sieve) {
        return sieve.passes_any(summary.outline);
    }

    /// Reads a file again, and skips the definitions in which no rule can match. Lower it with the sieve's demand.
    Result<Module> read_again(Input input, const Summary& summary, const Sieve& sieve) const {
        if (input.bytes.size() != summary.outline.size) return read(std::move(input));
        GRAFT_LET(source, parse(std::move(input.bytes), sieve.unwanted(summary.outline)));
        return Module{std::move(input.path), std::move(source)};
    }
};

}  // namespace graft::py
