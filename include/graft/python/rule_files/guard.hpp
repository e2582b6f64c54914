#pragma once

#include <cmath>
#include <graft/pattern/match.hpp>
#include <graft/python/adapter/module.hpp>
#include <graft/python/rule_files/formula.hpp>

namespace graft::py::rule_files {

inline Result<> check_guard(const Formula& formula) {
    using Is = Formula::Is;
    const Operator op = formula.op;
    std::vector<const Formula*> parts = formula.parts;
    bool allowed = formula.is == Is::capture || formula.is == Is::literal;
    if (formula.is == Is::call) allowed = formula.text == "builtins.abs" && parts.size() == 1;
    if (formula.is == Is::unary) allowed = op == Operator::minus || op == Operator::logical_not;
    if (formula.is == Is::binary) {
        allowed = about(op).precedence <= Precedence::comparison ||
                  (about(op).precedence >= Precedence::sum && op != Operator::matmul);
        if (op == Operator::in || op == Operator::not_in) {
            allowed = parts[1]->is == Is::tuple || parts[1]->is == Is::list;
            parts = parts[1]->parts;
            parts.push_back(formula.parts[0]);
        }
    }
    if (!allowed) {
        return fail("a guard has only captures, literals, comparisons, `in (...)`, and, or, not, abs() and arithmetic",
                    formula.span);
    }
    for (const Formula* part : parts) GRAFT_TRY(check_guard(*part));
    return {};
}

/// Works out a guard as Python would. A capture that is no literal is unknown, and so is all that depends on it.
class Guard {
    using Known = std::optional<Scalar>;

public:
    explicit Guard(const Match<Module>& match) : match_(match) {}

    [[nodiscard]] bool holds(const Formula& formula) const { return truth(value(formula)) == true; }

private:
    static Known boolean(bool value) { return Scalar{Literal::boolean, value ? 1.0 : 0.0}; }
    static bool is_numeric(const Known& known) {
        return known && (known->is_number() || known->type == Literal::boolean);
    }
    /// Unknown where Python would raise, or would have more digits.
    static Known number(double value, bool is_real) {
        if (!std::isfinite(value) || (!is_real && std::abs(value) >= 0x1p53)) return {};
        return Scalar{is_real ? Literal::real : Literal::integer, value};
    }
    /// With the sign of `b`.
    static double remainder(double a, double b) {
        const double rest = std::fmod(a, b);
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    }
    static std::optional<bool> truth(const Known& known) {
        return known ? std::optional{known->number != 0 || !known->text.empty()} : std::nullopt;
    }
    static bool equal(const Scalar& a, const Scalar& b) {
        return is_numeric(a) && is_numeric(b) ? a.number == b.number : a == b;
    }

    [[nodiscard]] Known value(const Formula& formula) const {
        if (formula.is == Formula::Is::capture) return scalar_of(match_.tree(), match_[graft::Slot{formula.slot}]);
        if (formula.is == Formula::Is::literal) return read_scalar(formula.text);
        const Known first = value(*formula.parts[0]);
        if (!first) return {};
        if (formula.is == Formula::Is::binary) return binary(formula.op, *first, *formula.parts[1]);
        if (formula.op == Operator::logical_not) return boolean(truth(first) == false);
        if (!is_numeric(first)) return {};
        return number(formula.is == Formula::Is::call ? std::abs(first->number) : -first->number,
                      first->type == Literal::real);
    }

    [[nodiscard]] Known binary(Operator op, const Scalar& left, const Formula& other) const {
        if (op == Operator::logical_and || op == Operator::logical_or)
            return truth(left) == (op == Operator::logical_or) ? left : value(other);
        if (op == Operator::in || op == Operator::not_in) {
            for (const Formula* element : other.parts) {
                const Known each = value(*element);
                if (!each || equal(left, *each)) return each ? boolean(op == Operator::in) : each;
            }
            return boolean(op == Operator::not_in);
        }
        const Known right = value(other);
        if (!right) return {};
        if (op == Operator::equal || op == Operator::not_equal)
            return boolean(equal(left, *right) == (op == Operator::equal));
        if (op == Operator::is || op == Operator::is_not) return boolean((left == *right) == (op == Operator::is));
        if (!is_numeric(left) || !is_numeric(right)) return {};
        const double a = left.number;
        const double b = right->number;
        const bool is_real = left.type == Literal::real || right->type == Literal::real;
        switch (op) {
            case Operator::less: return boolean(a < b);
            case Operator::less_equal: return boolean(a <= b);
            case Operator::greater: return boolean(a > b);
            case Operator::greater_equal: return boolean(a >= b);
            case Operator::add: return number(a + b, is_real);
            case Operator::sub: return number(a - b, is_real);
            case Operator::mul: return number(a * b, is_real);
            case Operator::mod: return number(remainder(a, b), is_real);
            case Operator::floor_div: return number(std::round((a - remainder(a, b)) / b), is_real);
            case Operator::pow: return number(std::pow(a, b), is_real || b < 0);
            default: return number(a / b, true);
        }
    }

    const Match<Module>& match_;
};

}  // namespace graft::py::rule_files
