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
        requires requires { resolver.learn(std::move(summaries)); }
    {
        resolver.learn(std::move(summaries));
    }

    /// Whether a rule may match in a file. Before `learn` it does not know of aliases, and is only a guess.
    [[nodiscard]] bool concerns(const Summary& summary, const Demand& demand) const {
        const auto may_occur = [&](std::string_view word) {
            const Operation* operation = named_operation(resolver.spellings(), word);
            if (operation == nullptr) return true;
            const auto identifiers = resolver.identifiers(*operation);
            return std::any_of(identifiers.begin(), identifiers.end(),
                               [&](std::string_view each) { return summary.may_mention(each); });
        };
        return std::any_of(demand.begin(), demand.end(),
                           [&](const Words& words) { return std::all_of(words.begin(), words.end(), may_occur); });
    }
};

}  // namespace graft::py
