#pragma once

#include <graft/support/span.hpp>
#include <graft/support/text.hpp>
#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace graft {

/// What went wrong, and where.
struct Error {
    std::string message;
    Span span{};
    Position position{};

    /// `file:line:column: message`, or `file: message` where there is no line.
    [[nodiscard]] std::string describe(std::string_view file) const {
        if (position.line == 0) return concat(file, ": ", message);
        return concat(file, ':', position.line, ':', position.column, ": ", message);
    }
};

/// A value or an Error. Unlike its base, it cannot be ignored by accident.
template <class T = void>
struct [[nodiscard]] Result : tl::expected<T, Error> {
    using tl::expected<T, Error>::expected;
};

[[gnu::cold]] inline tl::unexpected<Error> fail(Error error) { return tl::unexpected<Error>(std::move(error)); }
[[gnu::cold]] inline tl::unexpected<Error> fail(std::string message, Span span = {}) {
    return fail(Error{std::move(message), span});
}

}  // namespace graft

/// Returns the error of a Result, if it has one, from the calling function.
#define GRAFT_TRY(...)                                                                                        \
    do {                                                                                                      \
        if (const auto& graft_tried = (__VA_ARGS__); !graft_tried) return ::graft::fail(graft_tried.error()); \
    } while (false)

/// Declares `name` as the value of a Result, or returns its error from the calling function.
#define GRAFT_LET(name, ...)            \
    auto name##_result = (__VA_ARGS__); \
    GRAFT_TRY(name##_result);           \
    auto& name = *name##_result  // NOLINT(bugprone-macro-parentheses): a declaration
