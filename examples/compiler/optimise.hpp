#pragma once

// The optimiser of a small compiler: ordinary graft rules on the functional dialect.

#include <charconv>
#include <cmath>
#include <graft/anf/inlining.hpp>
#include <graft/anf/parameters.hpp>
#include <graft/graft.hpp>
#include <graft/python/adapter/scalar.hpp>

namespace compiler {

using namespace graft;
using namespace graft::anf;
using namespace graft::captures;
using Builder = Edit<Module>;

inline std::optional<py::Scalar> scalar(const Module& module, const Constant& constant) {
    return py::read_scalar(module.symbols[constant.text]);
}

/// An `int` or a `bool`. A scalar has at most 53 bits, so only a product can overflow.
inline std::optional<std::int64_t> integer(const Module& module, const Constant& constant) {
    const auto value = scalar(module, constant);
    if (!value || (value->type != Literal::integer && value->type != Literal::boolean)) return {};
    return static_cast<std::int64_t>(value->number);
}

inline std::optional<bool> truth(const Module& module, const Constant& constant) {
    const auto value = scalar(module, constant);
    return value ? std::optional{value->number != 0 || !value->text.empty()} : std::nullopt;
}

inline Builder::Operand literal(Builder& build, bool value) {
    return build.add(Constant{{}, Literal::boolean, build.tree().symbols.borrow(value ? "True" : "False")});
}
inline Builder::Operand literal(Builder& build, std::int64_t value) {
    return build.add(Constant{{}, Literal::integer, build.tree().symbols.intern(concat(value))});
}
inline Builder::Operand literal(Builder& build, double value) {
    if (!std::isfinite(value)) return build.decline("it raises, or has no literal");
    std::array<char, 32> digits{};
    std::string text{digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return build.add(Constant{{}, Literal::real, build.tree().symbols.intern(text)});
}

template <class Number>
Builder::Operand calculate(Builder& build, Operator op, Number left, Number right) {
    switch (op) {
        case Operator::add: return literal(build, left + right);
        case Operator::sub: return literal(build, left - right);
        case Operator::mul: return literal(build, left * right);
        case Operator::div: return literal(build, static_cast<double>(left) / static_cast<double>(right));
        case Operator::equal: return literal(build, left == right);
        case Operator::not_equal: return literal(build, left != right);
        case Operator::less: return literal(build, left < right);
        case Operator::less_equal: return literal(build, left <= right);
        case Operator::greater: return literal(build, left > right);
        case Operator::greater_equal: return literal(build, left >= right);
        default: return build.decline("this operator is not folded");
    }
}

inline Builder::Operand calculate_whole(Builder& build, Operator op, std::int64_t left, std::int64_t right) {
    if (op == Operator::mul && right != 0 && std::abs(left) > INT64_MAX / std::abs(right))
        return build.decline("it is too large");
    if (op != Operator::floor_div && op != Operator::mod) return calculate(build, op, left, right);
    if (right == 0) return build.decline("it raises");
    // Python rounds a quotient down, where C++ rounds it towards zero.
    const std::int64_t quotient = (left / right) - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
    return literal(build, op == Operator::mod ? left - (quotient * right) : quotient);
}

// An operator may run any code, so each rule must say that it takes the effects over. On these operands there are none.

inline constexpr auto fold_binary =
    rule<"fold_binary">(op<Binary>(op<Constant>().as(a), op<Constant>().as(b)).as(c))
        .to([](const auto& m, Builder& build) {
            const Operator how = m[c].op;
            const bool has_none = m[a].literal == Literal::none || m[b].literal == Literal::none;
            if (has_none && (how == Operator::is || how == Operator::is_not))
                return literal(build, (m[a].literal == m[b].literal) == (how == Operator::is));
            if (const auto left = integer(m.tree(), m[a]), right = integer(m.tree(), m[b]); left && right)
                return calculate_whole(build, how, *left, *right);
            const auto left = scalar(m.tree(), m[a]);
            const auto right = scalar(m.tree(), m[b]);
            if (!left || !right || !left->is_number() || !right->is_number())
                return build.decline("these are not numbers");
            return calculate(build, how, left->number, right->number);
        })
        .taking_effects();

inline constexpr auto fold_unary = rule<"fold_unary">(op<Unary>(op<Constant>().as(a)).as(c))
                                       .when([](const auto& m) { return scalar(m.tree(), m[a]).has_value(); })
                                       .to([](const auto& m, Builder& build) {
                                           if (m[c].op == Operator::logical_not)
                                               return literal(build, !*truth(m.tree(), m[a]));
                                           if (m[c].op != Operator::minus)
                                               return build.decline("this operator is not folded");
                                           if (const auto whole = integer(m.tree(), m[a]))
                                               return literal(build, -*whole);
                                           return m[a].literal == Literal::real
                                                      ? literal(build, -scalar(m.tree(), m[a])->number)
                                                      : build.decline("it raises");
                                       })
                                       .taking_effects();

inline constexpr auto fold_switch =
    rule<"fold_switch">(op<Switch>(op<Constant>().as(c), x, y))
        .when([](const auto& m) { return truth(m.tree(), m[c]).has_value(); })
        .to([](const auto& m, Builder&) { return Builder::Operand{*truth(m.tree(), m[c]) ? m[x] : m[y]}; })
        .taking_effects();

inline bool has_no_star(const Module& module, std::span<const ValueId> elements) {
    return std::none_of(elements.begin(), elements.end(),
                        [&](ValueId each) { return is<Starred>(module, module.producer(each)); });
}

inline constexpr auto tuple_item =
    rule<"tuple_item">(op<GetItem>(keep(op<Tuple>(rest(x))), op<Constant>().as(c)))
        .when([](const auto& m) { return integer(m.tree(), m[c]) && has_no_star(m.tree(), m[x]); })
        .to([](const auto& m, Builder& build) {
            const std::int64_t given = *integer(m.tree(), m[c]);
            const auto index = static_cast<std::size_t>(given < 0 ? given + std::ssize(m[x]) : given);
            return index < m[x].size() ? Builder::Operand{m[x][index]} : build.decline("it raises");
        })
        .taking_effects();

/// `a, b = b, a` unpacks a tuple into one just like it.
inline constexpr auto unpack_tuple =
    rule<"unpack_tuple">(op<Unpack>(keep(op<Tuple>(rest(x)))).as(c))
        .when([](const auto& m) {
            return m[c].count == m[x].size() && m[c].star == Unpack::no_star && has_no_star(m.tree(), m[x]);
        })
        .to(op<Tuple>(rest(x)))
        .taking_effects();

inline constexpr auto inline_block = rule<"inline_block">(op<Jump>(rest(x))).to(callee_body).taking_effects();
inline constexpr auto inline_function = rule<"inline_function">(op<Apply>(rest(x))).to(callee_body).taking_effects();

/// Each step makes work for the others: a folded switch leaves a dead arm, and without it a join is called once.
inline Result<Report> optimise(Module& module, const Options& options = {}) {
    constexpr auto simplify =
        rules(fold_binary, fold_unary, fold_switch, tuple_item, unpack_tuple, inline_block, inline_function);
    Report report;
    for (bool changed = true; changed;) {
        GRAFT_LET(round, rewrite(module, passes(simplify, dead_code), options));
        changed = remove_trivial_parameters(module) + round.total > 0;
        report.absorb(round);
    }
    return report;
}

}  // namespace compiler
