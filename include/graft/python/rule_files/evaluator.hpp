#pragma once

#include <graft/python/adapter/scalar.hpp>
#include <graft/python/rule_files/formula.hpp>
#include <map>

namespace graft::py::rule_files {

/// The parts of a `def`.
struct Definition {
    std::span<const AstId> decorators;
    AstId name;
    std::span<const AstId> parameters;
    AstId returns;
    /// The docstring, if any, is not in the body.
    AstId docstring;
    std::span<const AstId> body;

    Definition(const Ast& ast, AstId function)
        : decorators(ast.children(ast.child(function, 0))),
          name(ast.child(function, 1)),
          parameters(ast.children(ast.child(function, 3))),
          returns(ast.child(function, 4)),
          body(ast.children(ast.child(function, 5))) {
        docstring = docstring_in(ast, body.front());
        if (docstring) body = body.subspan(1);
    }
};

/// Turns the expressions and the functions of a rule file into Formulas. It runs nothing.
class Evaluator {
    using Is = Formula::Is;

public:
    using Locals = std::map<std::string_view, const Formula*>;
    /// A dotted name; or else a constant's expression, or a function.
    struct Global {
        std::string path;
        AstId syntax{};
        bool operator==(const Global&) const = default;
    };

    Evaluator(const Source& source, Formulas& formulas) : source_(source), ast_(source.ast), formulas_(formulas) {}

    std::map<std::string_view, Global> globals;

    Result<const Formula*> make(Formula formula) {
        for (const Formula* part : formula.parts) formula.size += part->size;
        work_ += formula.text.size() / 64;
        if (formula.size > max_formula_size)
            return fail(concat("this expression has more than ", max_formula_size, " parts"), formula.span);
        return &formulas_.emplace_back(std::move(formula));
    }

    /// What a function returns, given its parameters.
    Result<const Formula*> result_of(AstId function, Locals locals) {
        const Definition definition{ast_, function};
        std::vector<const Formula*> calls;
        for (const AstId statement : definition.body) {
            const auto children = ast_.children(statement);
            if (ast_.kind(statement) == Syntax::Return && children[0] && statement == definition.body.back()) {
                GRAFT_LET(result, evaluate(children[0], locals));
                GRAFT_TRY(check_used(calls, *result));
                return result;
            }
            if (ast_.kind(statement) != Syntax::Assign || children.size() != 2 ||
                ast_.kind(children[0]) != Syntax::Name)
                return fail("a function of a rule file has only `name = value` lines and a last `return value`",
                            span(statement));
            GRAFT_LET(value, evaluate(children[1], locals));
            locals[source_.name_of(children[0])] = value;
            if (value->is_call()) calls.push_back(value);
        }
        return fail("this function does not end in `return value`", span(definition.name));
    }

    /// The names of a function's parameters, which must be plain.
    Result<std::vector<std::string_view>> parameters_of(AstId function) const {
        std::vector<std::string_view> names;
        for (const AstId each : Definition{ast_, function}.parameters) {
            if (ast_[each].parameter_kind() != ParameterKind::positional || ast_.child(each, 2))
                return fail("a parameter here is a plain name, with no default, `*` or `/`", span(each));
            const std::string_view name = source_.name_of(ast_.child(each, 0));
            if (std::find(names.begin(), names.end(), name) != names.end())
                return fail(concat("there are two parameters called '", name, "'"), span(each));
            if (names.size() == max_formula_size) return fail("this function has too many parameters", span(each));
            names.push_back(name);
        }
        return names;
    }

    Result<const Formula*> evaluate(AstId node, const Locals& locals = {}) {
        if (depth_ == max_depth) return fail("this is nested too deeply, or is defined by itself", span(node));
        if (++work_ > spare_work + (16 * ast_.size()))
            return fail("the file's functions and constants expand to too much", span(node));
        ++depth_;
        Result<const Formula*> formula = by_kind(node, locals);
        --depth_;
        return formula;
    }

private:
    static constexpr std::size_t max_depth = 100;
    /// Helpers that each call the next twice would take exponential time and memory.
    static constexpr std::size_t spare_work = 100'000;
    /// Those that write nothing.
    static constexpr std::array builtins{"abs", "bool", "float", "int",   "len", "list",
                                         "max", "min",  "pow",   "round", "sum", "tuple"};

    /// A call that the result does not need would be left out, with its effects.
    static Result<> check_used(std::span<const Formula* const> calls, const Formula& result) {
        for (const Formula* call : calls) {
            if (!result.any([&](const Formula& each) { return &each == call; }))
                return fail("what the function returns does not use this call", call->span);
        }
        return {};
    }

    [[nodiscard]] Span span(AstId node) const { return ast_[node].span; }

    Result<const Formula*> by_kind(AstId node, const Locals& locals) {
        const auto children = ast_.children(node);
        const auto over = [&](Is is, std::string_view text = {}) {
            return with_parts({is, span(node), std::string{text}, {}, ast_[node].op()}, children, locals);
        };
        switch (ast_.kind(node)) {
            case Syntax::Name: return name(node, locals);
            case Syntax::Constant:
                if (ast_[node].literal() == Literal::ellipsis) return make({Is::ellipsis, span(node)});
                return literal(node, std::string{source_.text_of(node)});
            case Syntax::Attribute: return attribute(node, locals);
            case Syntax::Call: return call(node, locals);
            case Syntax::Subscript: return over(Is::subscript);
            case Syntax::Slice: {
                const auto given = [&](std::size_t index) { return static_cast<bool>(children[index]); };
                return with_parts({.is = Is::slice, .span = span(node), .bounds = {{}, given(0), given(1), given(2)}},
                                  children, locals);
            }
            case Syntax::Tuple: return over(Is::tuple);
            case Syntax::List: return over(Is::list);
            case Syntax::BinOp: return over(Is::binary);
            case Syntax::BoolOp:
            case Syntax::Compare: return chain(node, locals);
            case Syntax::UnaryOp: {
                GRAFT_LET(unary, over(Is::unary));
                const Formula& operand = *unary->parts[0];
                const std::string negated = '-' + operand.text;
                const bool is_number =
                    unary->op == Operator::minus && operand.is == Is::literal && read_scalar(negated);
                return is_number ? literal(node, negated) : unary;
            }
            case Syntax::Keyword:
                if (ast_[node].symbol) return over(Is::keyword, source_.name_of(node));
                [[fallthrough]];
            default: return fail("a rule cannot have this kind of expression", span(node));
        }
    }

    Result<const Formula*> with_parts(Formula formula, std::span<const AstId> parts, const Locals& locals) {
        for (const AstId each : parts) {
            if (!each) continue;
            GRAFT_LET(part, evaluate(each, locals));
            for (const Formula* other : formula.parts) {
                if (part->is == Is::keyword && other->is == Is::keyword && other->text == part->text)
                    return fail(concat("'", part->text, "' is given twice"), part->span);
            }
            formula.parts.push_back(part);
            if (formula.parts.size() > max_formula_size) break;
        }
        return make(std::move(formula));
    }

    Result<const Formula*> literal(AstId node, std::string text) {
        if (!read_scalar(text))
            return fail("a literal here is None, True, False, a real number or a string with no escapes", span(node));
        return make({Is::literal, span(node), std::move(text)});
    }

    Result<const Formula*> name(AstId node, const Locals& locals) {
        const std::string_view name = source_.name_of(node);
        if (const auto local = locals.find(name); local != locals.end()) return local->second;
        const auto global = globals.find(name);
        if (global == globals.end()) {
            if (std::find(builtins.begin(), builtins.end(), name) != builtins.end())
                return make({Is::named, span(node), concat("builtins.", name)});
            return fail(concat("'", name, "' is not a parameter, and is not imported or defined"), span(node));
        }
        if (!global->second.syntax) return make({Is::named, span(node), global->second.path});
        if (function_named(node, locals))
            return fail(concat("the function '", name, "' can only be called"), span(node));
        return evaluate(global->second.syntax);
    }

    Result<const Formula*> attribute(AstId node, const Locals& locals) {
        GRAFT_LET(object, evaluate(ast_.child(node, 0), locals));
        const std::string name{source_.name_of(node)};
        if (object->is == Is::named) return make({Is::named, span(node), concat(object->text, '.', name)});
        return make({Is::attribute, span(node), name, {object}});
    }

    /// `a and b and c` and `a < b < c`, as pairs.
    Result<const Formula*> chain(AstId node, const Locals& locals) {
        const bool compares = ast_.kind(node) == Syntax::Compare;
        GRAFT_LET(left, evaluate(ast_.child(node, 0), locals));
        const Formula* all = compares ? nullptr : left;
        for (const AstId each : ast_.children(node).subspan(1)) {
            GRAFT_LET(right, evaluate(compares ? ast_.child(each, 0) : each, locals));
            GRAFT_LET(link, compares ? make({Is::binary, span(node), {}, {left, right}, ast_[each].op()}) : right);
            const Operator joins = compares ? Operator::logical_and : ast_[node].op();
            GRAFT_LET(joined, all != nullptr ? make({Is::binary, span(node), {}, {all, link}, joins}) : link);
            all = joined;
            left = right;
        }
        return all;
    }

    [[nodiscard]] AstId function_named(AstId node, const Locals& locals) const {
        if (ast_.kind(node) != Syntax::Name || locals.contains(source_.name_of(node))) return {};
        const auto global = globals.find(source_.name_of(node));
        const AstId syntax = global != globals.end() ? global->second.syntax : AstId{};
        return syntax && ast_.kind(syntax) == Syntax::FunctionDef ? syntax : AstId{};
    }

    Result<const Formula*> call(AstId node, const Locals& locals) {
        const AstId callee = ast_.child(node, 0);
        const auto arguments = ast_.children(node).subspan(1);
        if (const AstId function = function_named(callee, locals)) {
            GRAFT_LET(given, with_parts({Is::call, span(node)}, arguments, locals));
            return call_helper(function, *given);
        }
        GRAFT_LET(target, evaluate(callee, locals));
        if (target->is != Is::named && target->is != Is::attribute)
            return fail("only an imported function, a method or a function of this file can be called", span(callee));
        const Is is = target->is == Is::named ? Is::call : Is::method;
        return with_parts({is, span(node), target->text, target->parts}, arguments, locals);
    }

    Result<const Formula*> call_helper(AstId function, const Formula& call) {
        GRAFT_LET(names, parameters_of(function));
        Locals locals;
        for (std::size_t index = 0; index < std::min(call.parts.size(), names.size()); ++index) {
            const Formula* argument = call.parts[index];
            const bool is_keyword = argument->is == Is::keyword;
            const auto name = std::find(names.begin(), names.end(), is_keyword ? argument->text : names[index]);
            if (name != names.end()) locals[*name] = is_keyword ? argument->parts[0] : argument;
        }
        if (locals.size() != names.size() || call.parts.size() != names.size())
            return fail("these arguments do not fit the function's parameters", call.span);
        return result_of(function, std::move(locals));
    }

    const Source& source_;
    const Ast& ast_;
    Formulas& formulas_;
    std::size_t depth_ = 0;
    std::size_t work_ = 0;
};

}  // namespace graft::py::rule_files
