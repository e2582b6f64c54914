#pragma once

#include <graft/python/adapter/program.hpp>
#include <graft/python/syntax/literals.hpp>
#include <optional>

namespace graft::py {

/// The value of a simple literal. `1`, `1.0` and `True` differ.
struct Scalar {
    Literal type = Literal::none;
    double number = 0;
    std::string_view text{};

    bool operator==(const Scalar&) const = default;
    [[nodiscard]] bool is_number() const { return type == Literal::integer || type == Literal::real; }
};

/// Nothing for an imaginary or a huge number, for bytes, and for a string that is not plainly written.
inline std::optional<Scalar> read_scalar(std::string_view text) {
    if (text == "None") return Scalar{};
    if (text == "True" || text == "False") return Scalar{Literal::boolean, text == "True" ? 1.0 : 0.0};
    if (text.empty()) return {};
    if (text[0] == '"' || text[0] == '\'') {
        const bool plain = text.find_first_of("\"'\\", 1) == text.size() - 1;
        return plain ? std::optional{Scalar{Literal::string, 0, text.substr(1, text.size() - 2)}} : std::nullopt;
    }
    const std::string digits{text.substr(text[0] == '-' ? 1 : 0)};
    const bool numeric = is_digit(digits[0]) || (digits[0] == '.' && is_digit(digits[1]));
    const ScannedNumber scanned = numeric ? scan_number(digits.c_str()) : ScannedNumber{};
    if ((scanned.kind != Tok::integer && scanned.kind != Tok::real) || *scanned.end != '\0') return {};
    const std::optional<double> number = number_value(digits);
    if (!number) return {};
    return Scalar{scanned.kind == Tok::integer ? Literal::integer : Literal::real, text[0] == '-' ? -*number : *number};
}

/// The literal that a value is, through copies, constant fields and a minus sign.
inline std::optional<Scalar> scalar_of(const Program& program, ValueId value) {
    NodeId node = program.producer(original(program, value));
    if (const Meaning* constant = program.origins[node].meaning) return read_scalar(constant->literal);
    const bool negated = is<Unary>(program, node) && program.fields<Unary>(node).op == Operator::minus;
    if (negated) node = program.source_of(node, 0);
    std::optional<Scalar> scalar = is<Constant>(program, node) ? read_scalar(program.text_of(node)) : std::nullopt;
    if (!scalar || !negated) return scalar;
    scalar->number = -scalar->number;
    return scalar->is_number() ? scalar : std::nullopt;
}

}  // namespace graft::py
