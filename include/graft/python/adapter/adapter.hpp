#pragma once

#include <graft/io/pipeline.hpp>
#include <graft/python/adapter/interest.hpp>
#include <graft/python/adapter/lower_statements.hpp>
#include <graft/python/adapter/module.hpp>
#include <graft/python/adapter/sieve.hpp>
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
    using Summary = py::Summary;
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

    [[nodiscard]] Summary summarise(const Module& module) const { return Survey{module.source, module.path}.run(); }

    void learn(Summaries summaries)
        requires requires { resolver.learn(summaries); }
    {
        resolver.learn(std::move(summaries));
    }

    /// Call it after `learn`, as a rule's operations may have aliases in any file.
    [[nodiscard]] Sieve sieve(const Demand& demand) const { return {resolver, demand}; }

    [[nodiscard]] static bool concerns(const Summary& summary, const Sieve& sieve) { return sieve.passes_any(summary); }

    /// Reads a file again, and skips the definitions in which no rule can match. Lower it with the sieve's demand.
    Result<Module> read_again(Input input, const Summary& summary, const Sieve& sieve) const {
        if (input.bytes.size() != summary.outline.size) return read(std::move(input));
        GRAFT_LET(source, parse(std::move(input.bytes), sieve.unwanted(summary)));
        return Module{std::move(input.path), std::move(source)};
    }
};

}  // namespace graft::py
