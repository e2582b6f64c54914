#pragma once

#include <charconv>
#include <cmath>
#include <graft/python/words/erased.hpp>

namespace graft::py {
inline namespace words {

/// Exactly this literal. In a word's arguments, `2`, `1e-5`, `true` and `"tanh"` become one by themselves.
struct Lit : LeafWord {
    Scalar scalar;

    constexpr Lit(Scalar given = {}) : scalar(given) {}

    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        if (scalar_of(matcher.tree(), value) == scalar) return next();
        return matcher.miss(matcher.tree().producer(value), "the pattern needs another literal here");
    }

    template <class M>
    Draft<ValueId> build(const M& /*match*/, Edit<Module>& edit) const {
        if (std::isnan(scalar.number)) return edit.decline("Python has no literal for NaN");
        return edit.add(Constant{{}, scalar.type, edit.tree().source.symbols.intern(text())});
    }

private:
    [[nodiscard]] std::string text() const {
        if (scalar.type == Literal::none) return "None";
        if (scalar.type == Literal::boolean) return scalar.number != 0 ? "True" : "False";
        if (scalar.type == Literal::string) return quoted();
        if (scalar.type == Literal::integer) return std::to_string(static_cast<std::int64_t>(scalar.number));
        if (std::isinf(scalar.number)) return scalar.number < 0 ? "-1e999" : "1e999";
        std::array<char, 32> digits{};
        const std::string shortest{digits.data(), std::to_chars(digits.begin(), digits.end(), scalar.number).ptr};
        return shortest.find_first_of(".e") == std::string::npos ? shortest + ".0" : shortest;
    }

    [[nodiscard]] std::string quoted() const {
        std::string text = "\"";
        for (const char c : scalar.text) {
            if (c == '"' || c == '\\' || is_line_end(c)) text += '\\';
            text += c == '\n' ? 'n' : (c == '\r' ? 'r' : c);
        }
        return text += '"';
    }
};

inline constexpr Lit none{};

struct Near : LeafWord {
    double number = 0;
    double tolerance = 0;

    [[nodiscard]] bool admits(double other) const {
        return other == number || (std::isfinite(number) && std::abs(other - number) <= tolerance * std::abs(number));
    }

    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        const std::optional<double> found = constant_of(matcher.tree(), value);
        if (found && admits(*found)) return next();
        return matcher.miss(matcher.tree().producer(value), "the pattern needs another constant here");
    }
};

/// An integer, a float or a constant expression that is within a relative tolerance of `number`.
constexpr Near near(double number, double tolerance = 0) { return {{}, number, tolerance}; }

template <class T>
concept Word = Pattern<T> || std::is_arithmetic_v<T> || std::is_same_v<T, const char*>;

template <Word T>
constexpr auto word(T given) {
    if constexpr (Pattern<T>) {
        return given;
    } else if constexpr (std::is_same_v<T, const char*>) {
        return Lit{Scalar{Literal::string, 0, given}};
    } else {
        constexpr Literal number = std::is_integral_v<T> ? Literal::integer : Literal::real;
        return Lit{Scalar{std::is_same_v<T, bool> ? Literal::boolean : number, static_cast<double>(given)}};
    }
}

template <Word T>
using WordOf = decltype(word(std::declval<T>()));

}  // namespace words
}  // namespace graft::py
