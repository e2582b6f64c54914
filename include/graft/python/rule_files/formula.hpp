#pragma once

#include <deque>
#include <graft/python/resolver/sort.hpp>
#include <graft/python/syntax/operators.hpp>
#include <graft/support/result.hpp>
#include <vector>

namespace graft::py::rule_files {

/// What a function of a rule file returns, in terms of its parameters. Its variables, and the file's imports, constants
/// and helpers, are put in; a variable that is used twice is one Formula.
struct Formula {
    enum class Is : std::uint8_t {
        /// `text` is the dotted name of its annotation.
        capture,
        literal,
        /// The dotted name `text`.
        named,
        /// Of the dotted name `text`, with the parts as arguments.
        call,
        /// The first part is the receiver.
        method,
        keyword,
        attribute,
        subscript,
        tuple,
        list,
        unary,
        /// Also a comparison, `and` and `or`.
        binary,
    };

    Is is = Is::literal;
    Span span{};
    std::string text{};
    std::vector<const Formula*> parts{};
    Operator op = Operator::none;
    /// Of a capture.
    std::size_t slot = 0;
    Sort sort = Sort::unknown;
    /// With a shared part counted each time.
    std::size_t size = 1;

    template <class Predicate>
    [[nodiscard]] bool any(const Predicate& holds) const {
        for (const Formula* part : parts) {
            if (part->any(holds)) return true;
        }
        return holds(*this);
    }
};

inline Result<bool> flag_of(const Formula& value) {
    if (value.is == Formula::Is::literal && (value.text == "True" || value.text == "False"))
        return value.text == "True";
    return fail("this must be True or False", value.span);
}

/// No walk over a Formula is deeper or longer than this.
inline constexpr std::size_t max_formula_size = 256;

/// Owns the formulas of a file. Its rules view their texts.
using Formulas = std::deque<Formula>;

}  // namespace graft::py::rule_files
