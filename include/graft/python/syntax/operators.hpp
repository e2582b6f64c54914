#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace graft::py {

/// How tightly an expression binds, loosest first.
enum class Precedence : std::uint8_t {
    none,
    lambda,
    conditional,
    logical_or,
    logical_and,
    logical_not,
    comparison,
    bit_or,
    bit_xor,
    bit_and,
    shift,
    sum,
    term,
    unary,
    power,
    await,
    atom,
};

constexpr Precedence tighter(Precedence level) { return static_cast<Precedence>(static_cast<std::uint8_t>(level) + 1); }

enum class Operator : std::uint8_t {
    none,
    add,
    sub,
    mul,
    matmul,
    div,
    floor_div,
    mod,
    pow,
    left_shift,
    right_shift,
    bit_or,
    bit_xor,
    bit_and,
    invert,
    logical_not,
    plus,
    minus,
    logical_and,
    logical_or,
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    is,
    is_not,
    in,
    not_in,
};

struct OperatorInfo {
    std::string_view text;
    /// As in CPython's `ast`.
    std::string_view name;
    Precedence precedence;
};

inline constexpr auto operators = [] {
    using enum Precedence;
    return std::to_array<OperatorInfo>({
        {"", "", none},
        {"+", "Add", sum},
        {"-", "Sub", sum},
        {"*", "Mult", term},
        {"@", "MatMult", term},
        {"/", "Div", term},
        {"//", "FloorDiv", term},
        {"%", "Mod", term},
        {"**", "Pow", power},
        {"<<", "LShift", shift},
        {">>", "RShift", shift},
        {"|", "BitOr", bit_or},
        {"^", "BitXor", bit_xor},
        {"&", "BitAnd", bit_and},
        {"~", "Invert", unary},
        {"not", "Not", logical_not},
        {"+", "UAdd", unary},
        {"-", "USub", unary},
        {"and", "And", logical_and},
        {"or", "Or", logical_or},
        {"==", "Eq", comparison},
        {"!=", "NotEq", comparison},
        {"<", "Lt", comparison},
        {"<=", "LtE", comparison},
        {">", "Gt", comparison},
        {">=", "GtE", comparison},
        {"is", "Is", comparison},
        {"is not", "IsNot", comparison},
        {"in", "In", comparison},
        {"not in", "NotIn", comparison},
    });
}();

constexpr const OperatorInfo& about(Operator op) { return operators[static_cast<std::size_t>(op)]; }

/// The binary operator that is written so, or `none`.
constexpr Operator binary_operator(std::string_view text) {
    for (std::size_t index = 0; index < operators.size(); ++index) {
        if (operators[index].text == text && operators[index].precedence != Precedence::unary)
            return static_cast<Operator>(index);
    }
    return Operator::none;
}

}  // namespace graft::py
