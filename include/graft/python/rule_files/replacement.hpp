#pragma once

#include <graft/pattern/match.hpp>
#include <graft/python/rule_files/formula.hpp>
#include <graft/python/words/recognise.hpp>

namespace graft::py::rule_files {

/// `and` and `or` choose what is evaluated, so they are no operations.
inline Result<> check_straight(const Formula& formula) {
    if (formula.is == Formula::Is::binary && about(formula.op).precedence < Precedence::comparison)
        return fail("`and`, `or` and chained comparisons can only be in a guard", formula.span);
    for (const Formula* part : formula.parts) GRAFT_TRY(check_straight(*part));
    return {};
}

/// A replacement is written as one expression, so it has no place to keep a value for a second use.
inline Result<> check_replacement(const Formula& formula, std::vector<const Formula*>& seen) {
    if (is_under(formula.text, "graft.rules")) return fail("a replacement cannot use graft.rules", formula.span);
    if (formula.parts.empty() && formula.is != Formula::Is::call) return {};
    if (std::find(seen.begin(), seen.end(), &formula) != seen.end())
        return fail("a replacement can use this value only once; write it again, or call a function", formula.span);
    seen.push_back(&formula);
    for (const Formula* part : formula.parts) GRAFT_TRY(check_replacement(*part, seen));
    return {};
}

inline Result<> check_replacement(const Formula& formula) {
    std::vector<const Formula*> seen;
    GRAFT_TRY(check_replacement(formula, seen));
    return check_straight(formula);
}

/// Stages a formula as it is written.
class Replacement {
    using Is = Formula::Is;
    using Value = Draft<ValueId>;

public:
    Replacement(const Match<Module>& match, Edit<Module>& edit) : match_(match), edit_(edit) {}

    Value build(const Formula& formula) {
        if (formula.is == Is::capture) return match_[graft::Slot{formula.slot}];
        if (formula.is == Is::literal)
            return edit_.add(Constant{{}, read_scalar(formula.text)->type, intern(formula.text)});
        if (formula.is == Is::named) return edit_.add(Global{{}, intern(formula.text)});
        return operation(formula);
    }

private:
    Symbol intern(std::string_view text) { return edit_.tree().source.symbols.intern(text); }

    Value operation(const Formula& formula) {
        std::vector<Value> operands(formula.is == Is::call ? 1 : 0);
        for (const Formula* part : formula.parts) operands.push_back(build(*part));
        switch (formula.is) {
            case Is::call: return stage_call(edit_, formula.text, operands);
            case Is::method: return stage_method(edit_, formula.text, operands);
            case Is::keyword: return edit_.add(Keyword{{}, intern(formula.text)}, operands);
            case Is::attribute: return edit_.add(Attribute{{}, intern(formula.text)}, operands);
            case Is::subscript: return edit_.add(Subscript{}, operands);
            case Is::tuple: return edit_.add(Tuple{}, operands);
            case Is::list: return edit_.add(List{}, operands);
            case Is::unary: return edit_.add(Unary{{}, formula.op}, operands);
            default: return edit_.add(Binary{{}, formula.op}, operands);
        }
    }

    const Match<Module>& match_;
    Edit<Module>& edit_;
};

}  // namespace graft::py::rule_files
