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

/// Whether it is a call that may change an operand: by `out=`, in place, or as a method that nobody declared.
inline bool changes_operand(const Spellings& table, const Formula& formula) {
    if (formula.is == Formula::Is::keyword) return formula.text == "out" || formula.text == "inplace";
    if (formula.is != Formula::Is::method) return false;
    const SpellingId id = table.find(Spelling::Form::method, formula.text);
    return !id || table[id].in_place;
}

/// Whether it is a call that may give another result each time.
inline bool may_vary(const Spellings& table, const Formula& formula) {
    if (!formula.is_call() || is_under(formula.text, "builtins")) return false;
    const SpellingId id =
        table.find(formula.is == Formula::Is::call ? Spelling::Form::function : Spelling::Form::method, formula.text);
    return !id || has(table[id].effects(), Effects::writes);
}

/// A replacement is written as one expression, so a value that it uses twice is computed twice.
inline Result<> check_replacement(const Spellings& table, const Formula& root) {
    const bool changes_values = root.any([&](const Formula& each) { return changes_operand(table, each); });
    std::set<const Formula*> seen;
    for (std::vector waiting{&root}; !waiting.empty();) {
        const Formula& formula = *waiting.back();
        waiting.pop_back();
        if (is_under(formula.text, "graft.rules")) return fail("a replacement cannot use graft.rules", formula.span);
        const bool is_computed =
            !formula.parts.empty() || formula.is == Formula::Is::call || formula.is == Formula::Is::list;
        if (!seen.insert(&formula).second && is_computed && (changes_values || may_vary(table, formula)))
            return fail("a replacement can use this value only once, since computing it again may give another",
                        formula.span);
        waiting.insert(waiting.end(), formula.parts.begin(), formula.parts.end());
    }
    return check_straight(root);
}

/// Stages a formula as it is written.
class Replacement {
    using Is = Formula::Is;
    using Value = Draft<ValueId>;

public:
    Replacement(const Match<Module>& match, Edit<Module>& edit, const Modules& modules)
        : match_(match), edit_(edit), modules_(modules) {}

    Value build(const Formula& formula) {
        if (formula.is == Is::capture) return match_[graft::Slot{formula.slot}];
        if (formula.is == Is::literal)
            return edit_.add(Constant{{}, read_scalar(formula.text)->type, intern(formula.text)});
        if (formula.is == Is::ellipsis) return edit_.add(Constant{{}, Literal::ellipsis, intern("...")});
        if (formula.is == Is::named) return named(formula.text);
        return operation(formula);
    }

private:
    Symbol intern(std::string_view text) { return edit_.tree().source.symbols.intern(text); }

    static std::string_view parent(std::string_view path) { return path.substr(0, path.rfind('.')); }

    /// The start of a dotted name that an import can give: a module, something in it, and an attribute of that.
    [[nodiscard]] std::string_view importable(std::string_view path) const {
        if (edit_.tree().names->spellings().framework_of(path) != nullptr) return path;
        std::string_view module = parent(parent(path));
        for (; module != parent(module) && !modules_.contains(module); module = parent(module)) path = parent(path);
        return path;
    }

    Value named(std::string_view path) {
        const std::string_view start = importable(path);
        Value value = edit_.add(Global{{}, intern(start)});
        for (const std::string_view part : split(path.substr(start.size()), '.'))
            value = edit_.add(Attribute{{}, intern(part)}, value);
        return value;
    }

    Value call(std::string_view path, std::span<Value> operands) {
        if (importable(path) == path) return stage_call(edit_, path, operands);
        operands[0] = named(path);
        return edit_.add(Call{{}, {}, row::stateful}, operands);
    }

    Value operation(const Formula& formula) {
        std::vector<Value> operands(formula.is == Is::call ? 1 : 0);
        for (const Formula* part : formula.parts) operands.push_back(build(*part));
        switch (formula.is) {
            case Is::call: return call(formula.text, operands);
            case Is::method: return stage_method(edit_, formula.text, operands);
            case Is::keyword: return edit_.add(Keyword{{}, intern(formula.text)}, operands);
            case Is::attribute: return edit_.add(Attribute{{}, intern(formula.text)}, operands);
            case Is::subscript: return edit_.add(Subscript{}, operands);
            case Is::slice: return edit_.add(formula.bounds, operands);
            case Is::tuple: return edit_.add(Tuple{}, operands);
            case Is::list: return edit_.add(List{}, operands);
            case Is::unary: return edit_.add(Unary{{}, formula.op}, operands);
            default: return edit_.add(Binary{{}, formula.op}, operands);
        }
    }

    const Match<Module>& match_;
    Edit<Module>& edit_;
    const Modules& modules_;
};

}  // namespace graft::py::rule_files
