#pragma once

#include <graft/io/pipeline.hpp>
#include <graft/python/rule_files/reader.hpp>
#include <graft/python/syntax/parse.hpp>

namespace graft::py {

/// The rules of a rule file, which is parsed and never run. Those of `dir/mine.py` are called `mine.NAME`. Its
/// operations are added to `table`, so read it before any code. An error has its position.
inline Result<Rulebook<Module>> read_rule_file(Input file, Spellings& table) {
    GRAFT_LET(source, parse(std::move(file.bytes)));
    const std::string_view name = std::string_view{file.path}.substr(file.path.rfind('/') + 1);
    Result<Rulebook<Module>> rules = rule_files::Reader{source, name.substr(0, name.rfind('.')), table}.run();
    if (!rules) rules.error().position = Lines{*source.text}.locate(rules.error().span.begin);
    return rules;
}

/// The policy that lets `opt_main` take rule files.
struct RuleFiles {
    static constexpr std::string_view extension = ".py";

    template <class A>
    Result<Rulebook<Module>> read(Input file, A& adapter) const {
        return read_rule_file(std::move(file), adapter.resolver.spellings());
    }

    /// Whether it imports from `graft.rules` at its top level.
    static bool is_rule_file(std::string_view bytes) {
        const Result<Source> source = has_word(bytes, "graft") ? parse(std::string{bytes}) : fail("");
        if (!source) return false;
        const Ast& ast = source->ast;
        for (const AstId statement : ast.children(ast.root())) {
            if (ast.kind(statement) != Syntax::Import && ast.kind(statement) != Syntax::ImportFrom) continue;
            const std::string from =
                ast.kind(statement) == Syntax::Import ? "" : concat(source->name_of(statement), '.');
            for (const AstId alias : ast.children(statement)) {
                if (is_under(concat(from, source->name_of(alias)), "graft.rules")) return true;
            }
        }
        return false;
    }
};

}  // namespace graft::py
