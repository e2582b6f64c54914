#pragma once

#include <graft/pattern/either.hpp>
#include <graft/python/rule_files/guard.hpp>
#include <graft/python/rule_files/operations.hpp>
#include <graft/python/rule_files/pattern.hpp>
#include <graft/python/rule_files/replacement.hpp>
#include <graft/rewrite/runtime_rule.hpp>

namespace graft::py::rule_files {

/// Reads the statements of a parsed rule file: first all names, as a function sees those defined after it; then the
/// operations; then the rules.
class Reader {
    using Is = Formula::Is;

public:
    Reader(const Source& source, std::string_view pack, Spellings& table)
        : source_(source), ast_(source.ast), pack_(pack), table_(table) {}

    Result<Rulebook<Module>> run() && {
        for (const AstId statement : ast_.children(ast_.root())) GRAFT_TRY(declare(statement));
        for (const AstId function : decorated_) GRAFT_TRY(classify(function));
        if (decorated_.empty()) return fail("the file has no @rule and no @operation");
        std::vector<Rulebook<Module>::Entry> entries;
        for (const Parts& parts : rules_) {
            GRAFT_LET(rule, assemble(parts));
            entries.push_back(rule.entry());
        }
        return Rulebook<Module>{std::move(entries)};
    }

private:
    /// The functions of one rule.
    struct Parts {
        std::string_view name;
        const Formula* decorator = nullptr;
        std::vector<AstId> patterns{};
        std::vector<AstId> guards{};
        AstId replacement{};
    };

    [[nodiscard]] Span name_span(AstId function) const { return ast_[Definition{ast_, function}.name].span; }

    Result<> define(AstId name, const Evaluator::Global& global) {
        const auto [entry, is_new] = evaluator_.globals.emplace(source_.name_of(name), global);
        if (is_new || entry->second == global) return {};
        return fail(concat("'", source_.name_of(name), "' is defined twice"), ast_[name].span);
    }

    Result<> declare(AstId statement) {
        const auto children = ast_.children(statement);
        const Syntax kind = ast_.kind(statement);
        if (kind == Syntax::Import || kind == Syntax::ImportFrom) {
            for (const AstId alias : children)
                GRAFT_TRY(import(kind == Syntax::Import ? "" : source_.name_of(statement), alias));
            return {};
        }
        if (kind == Syntax::Assign && children.size() == 2 && ast_.kind(children[0]) == Syntax::Name)
            return define(children[0], {{}, children[1]});
        if (kind == Syntax::FunctionDef && !ast_[statement].has(AstNode::is_async)) {
            const Definition definition{ast_, statement};
            if (definition.decorators.size() > 1)
                return fail("a function has at most one decorator", ast_[definition.decorators[1]].span);
            if (!definition.decorators.empty()) decorated_.push_back(statement);
            return source_.name_of(definition.name) == "_" ? Result<>{} : define(definition.name, {{}, statement});
        }
        if (docstring_in(ast_, statement)) return {};
        return fail("a rule file has only imports, `NAME = value` and functions", ast_[statement].span);
    }

    void add_module(std::string_view path) {
        while (modules_->emplace(path).second) path = path.substr(0, path.rfind('.'));
    }

    Result<> import(std::string_view module, AstId alias) {
        const AstId name = ast_.child(alias, 0);
        if (!name || module.starts_with('.'))
            return fail("a rule file imports by absolute names, and not with `*`", ast_[alias].span);
        const std::string_view imported = source_.name_of(alias);
        const bool is_renamed = ast_[name].span.begin != ast_[alias].span.begin;
        add_module(module.empty() ? imported : module);
        if (!module.empty()) return define(name, {concat(module, '.', imported)});
        return define(name, {std::string{is_renamed ? imported : first_part(imported)}});
    }

    Result<> classify(AstId function) {
        const Definition definition{ast_, function};
        const AstId decorator = definition.decorators[0];
        const AstId owner = ast_.kind(decorator) == Syntax::Attribute ? ast_.child(decorator, 0) : AstId{};
        if (ast_.kind(owner) == Syntax::Name && rule_named_[ast_[owner].symbol] != nullptr)
            return add_part(*rule_named_[ast_[owner].symbol], decorator, function);
        GRAFT_LET(formula, evaluator_.evaluate(decorator));
        const std::string_view name = source_.name_of(definition.name);
        if (formula->text == "graft.rules.rule") {
            if (name == "_")
                return fail("a rule takes its name from this function, so it needs one", name_span(function));
            rule_named_.at(ast_[definition.name].symbol) = &rules_.emplace_back(Parts{name, formula, {function}});
            return {};
        }
        if (formula->text != "graft.rules.operation")
            return fail("the decorators are `rule` and `operation` of graft.rules, and those of a rule above",
                        formula->span);
        GRAFT_LET(operation, DeclaredOperation::read(source_, definition, *formula));
        GRAFT_LET(result, annotated(definition.returns));
        evaluator_.globals[name] = {operation.name()};
        add_module(operation.name().substr(0, operation.name().rfind('.')));
        return operation.add_to(table_, definition.returns ? result.sort : Sort::tensor);
    }

    Result<> add_part(Parts& rule, AstId decorator, AstId function) const {
        const std::string_view role = source_.name_of(decorator);
        if (role == "pattern" || role == "guard") {
            (role == "pattern" ? rule.patterns : rule.guards).push_back(function);
        } else if (role != "replacement") {
            return fail("a rule has the decorators pattern, guard and replacement", ast_[decorator].span);
        } else if (std::exchange(rule.replacement, function)) {
            return fail(concat("'", rule.name, "' has a replacement already"), ast_[decorator].span);
        }
        return {};
    }

    /// A capture of the sort that an annotation names.
    Result<Formula> annotated(AstId annotation) {
        if (!annotation) return Formula{Is::capture};
        GRAFT_LET(type, evaluator_.evaluate(annotation));
        if (type->is != Is::named || (type->text != "builtins.float" && last_part(type->text) != "Tensor"))
            return fail("an annotation is a framework's Tensor, or float for any number", type->span);
        return Formula{.is = Is::capture,
                       .text = type->text,
                       .sort = type->text == "builtins.float" ? Sort::number : Sort::tensor};
    }

    /// What a function of a rule returns. The first pattern's parameters are the `captures`.
    Result<const Formula*> formula_of(AstId function, const std::vector<std::string_view>& captures) {
        GRAFT_LET(names, evaluator_.parameters_of(function));
        Evaluator::Locals locals;
        for (const AstId parameter : Definition{ast_, function}.parameters) {
            const std::string_view name = names[locals.size()];
            GRAFT_LET(capture, annotated(ast_.child(parameter, 1)));
            capture.span = ast_[parameter].span;
            capture.slot =
                static_cast<std::size_t>(std::find(captures.begin(), captures.end(), name) - captures.begin());
            if (capture.slot == captures.size())
                return fail(concat("'", name, "' is not a parameter of the rule's pattern"), capture.span);
            locals[name] = &formulas_->emplace_back(std::move(capture));
        }
        return evaluator_.result_of(function, std::move(locals));
    }

    Result<Any> pattern_of(AstId function, const std::vector<std::string_view>& captures) {
        GRAFT_LET(formula, formula_of(function, captures));
        GRAFT_TRY(check_straight(*formula));
        if (formula->parts.empty() || formula->text == near_name)
            return fail("a pattern must return the result of an operation", name_span(function));
        for (std::size_t slot = 0; slot < captures.size(); ++slot) {
            if (!formula->any([&](const Formula& each) { return each.is == Is::capture && each.slot == slot; }))
                return fail(concat("the pattern does not use '", captures[slot], "'"), name_span(function));
        }
        return PatternMaker{table_, *modules_, *formulas_, *formula}.make(*formula);
    }

    Result<RuntimeRule<Module>> assemble(const Parts& parts) {
        const AstId first = parts.patterns[0];
        GRAFT_LET(captures, evaluator_.parameters_of(first));
        if (captures.size() > max_captures)
            return fail(concat("a rule has at most ", max_captures, " captures"), name_span(first));
        if (parts.patterns.size() > max_patterns)
            return fail(concat("a rule has at most ", max_patterns, " patterns"), name_span(first));
        GRAFT_LET(pattern, pattern_of(first, captures));
        for (const AstId function : std::span{parts.patterns}.subspan(1)) {
            GRAFT_LET(other, pattern_of(function, captures));
            pattern = Any{either(pattern, other), {std::max(pattern.traits().size, other.traits().size)}};
        }
        std::vector<const Formula*> guards;
        for (const AstId function : parts.guards) {
            GRAFT_LET(guard, formula_of(function, captures));
            GRAFT_TRY(check_guard(*guard));
            guards.push_back(guard);
        }
        if (!parts.replacement)
            return fail(concat("the rule has no replacement; add a function under @", parts.name, ".replacement"),
                        name_span(first));
        GRAFT_LET(replacement, formula_of(parts.replacement, captures));
        GRAFT_TRY(check_replacement(table_, *replacement));

        const auto build = [owner = formulas_, modules = modules_, replacement](const Match<Module>& match,
                                                                                Edit<Module>& edit) {
            return Replacement{match, edit, *modules}.build(*replacement);
        };
        const auto holds = [guards](const Match<Module>& match) {
            return std::all_of(guards.begin(), guards.end(),
                               [&](const Formula* each) { return Guard{match}.holds(*each); });
        };
        RuntimeRule<Module> rule{.name = concat(pack_, '.', parts.name),
                                 .pattern = pattern,
                                 .replacement = build,
                                 .guard = holds,
                                 .assumptions = docstring_of(first)};
        for (const Formula* option : parts.decorator->parts) GRAFT_TRY(set_option(rule, *option));
        return rule;
    }

    static Result<> set_option(RuntimeRule<Module>& rule, const Formula& option) {
        if (option.is != Is::keyword || (option.text != "priority" && option.text != "takes_effects"))
            return fail("@rule takes the keywords priority and takes_effects", option.span);
        const Formula& value = *option.parts[0];
        if (option.text == "takes_effects") {
            GRAFT_LET(takes, flag_of(value));
            rule.takes_effects = takes;
            return {};
        }
        const auto level = value.is == Is::literal ? read_scalar(value.text) : std::nullopt;
        if (!level || level->type != Literal::integer || std::abs(level->number) > 1000)
            return fail("a priority is a whole number from -1000 to 1000", value.span);
        rule.priority = static_cast<int>(level->number);
        return {};
    }

    /// On one line.
    [[nodiscard]] std::string docstring_of(AstId function) const {
        const AstId docstring = Definition{ast_, function}.docstring;
        if (!docstring) return {};
        std::string_view quoted = source_.text_of(docstring);
        quoted.remove_prefix(quoted.find_first_of("\"'"));
        const std::size_t quotes = quoted.size() >= 6 && quoted[1] == quoted[0] && quoted[2] == quoted[0] ? 3 : 1;
        std::string inner{quoted.substr(quotes, quoted.size() - (2 * quotes))};
        std::replace_if(inner.begin(), inner.end(), [](char each) { return each >= 0 && each < ' '; }, ' ');
        std::string text;
        for (const std::string_view word : split(inner, ' ')) text += concat(text.empty() ? "" : " ", word);
        return text;
    }

    static constexpr std::size_t max_patterns = 64;

    const Source& source_;
    const Ast& ast_;
    std::string_view pack_;
    Spellings& table_;
    std::shared_ptr<Formulas> formulas_ = std::make_shared<Formulas>();
    Evaluator evaluator_{source_, *formulas_};
    std::shared_ptr<Modules> modules_ = std::make_shared<Modules>();
    std::vector<AstId> decorated_;
    std::deque<Parts> rules_;
    SideTable<Symbol, Parts*> rule_named_;
};

}  // namespace graft::py::rule_files
