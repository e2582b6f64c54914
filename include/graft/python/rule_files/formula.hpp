#pragma once

#include <deque>
#include <graft/python/dialect.hpp>
#include <graft/python/resolver/sort.hpp>
#include <graft/support/result.hpp>
#include <set>
#include <vector>

namespace graft::py::rule_files {

/// What a function of a rule file returns, in terms of its parameters. Its variables, and the file's imports, constants
/// and helpers, are put in; a variable that is used twice is one Formula.
struct Formula {
    enum class Is : std::uint8_t {
        /// `text` is the dotted name of its annotation.
        capture,
        literal,
        ellipsis,
        /// The dotted name `text`.
        named,
        /// Of the dotted name `text`, with the parts as arguments.
        call,
        /// The first part is the receiver.
        method,
        keyword,
        attribute,
        subscript,
        /// The parts are the `bounds` that it has.
        slice,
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
    Slice bounds{};
    /// Of a capture.
    std::size_t slot = 0;
    Sort sort = Sort::unknown;
    /// With a shared part counted each time.
    std::size_t size = 1;

    [[nodiscard]] bool is_call() const { return is == Is::call || is == Is::method; }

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

/// The modules that a file imports or declares operations of, and the packages above them.
using Modules = std::set<std::string, std::less<>>;

}  // namespace graft::py::rule_files
