#pragma once

#include <charconv>
#include <graft/pattern/pattern.hpp>
#include <graft/python/adapter/module.hpp>

namespace graft::py {
inline namespace words {

/// Exactly this literal. In a word's arguments, `2`, `1e-5`, `true` and `"tanh"` become one by themselves.
struct Lit {
    using Bound = Bindings<>;
    static constexpr std::size_t size = 1;
    static constexpr bool backtracks = false;
    template <class D>
    static constexpr Outlines outlines{any_kind};

    Scalar scalar;

    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        return scalar_of(matcher.tree(), value) == scalar && next();
    }
    void needs(Words& /*words*/) const {}

    template <class M>
    Draft<ValueId> build(const M& /*match*/, Edit<Module>& edit) const {
        return edit.add(Constant{{}, scalar.type, edit.tree().source.symbols.intern(text())});
    }

    [[nodiscard]] std::string text() const {
        if (scalar.type == Literal::none) return "None";
        if (scalar.type == Literal::boolean) return scalar.number != 0 ? "True" : "False";
        if (scalar.type == Literal::string) return concat('"', scalar.text, '"');
        if (scalar.type == Literal::integer) return std::to_string(static_cast<std::int64_t>(scalar.number));
        std::array<char, 32> digits{};
        const std::string shortest{digits.data(), std::to_chars(digits.begin(), digits.end(), scalar.number).ptr};
        return shortest.find_first_of(".e") == std::string::npos ? shortest + ".0" : shortest;
    }
};

inline constexpr Lit none{};

template <class T>
concept Word = Pattern<T> || std::is_arithmetic_v<T> || std::is_same_v<T, const char*>;

template <Word T>
constexpr auto word(T given) {
    if constexpr (Pattern<T>) {
        return given;
    } else if constexpr (std::is_same_v<T, const char*>) {
        return Lit{{Literal::string, 0, given}};
    } else {
        constexpr Literal number = std::is_integral_v<T> ? Literal::integer : Literal::real;
        return Lit{{std::is_same_v<T, bool> ? Literal::boolean : number, static_cast<double>(given)}};
    }
}

template <Word T>
using WordOf = decltype(word(std::declval<T>()));

}  // namespace words
}  // namespace graft::py
