#pragma once

#include <cmath>
#include <graft/python/adapter/scalar.hpp>
#include <numbers>

namespace graft::py {
namespace detail {

/// Works out a constant expression, and looks at a bounded number of nodes.
class Folder {
public:
    explicit Folder(const Program& program) : program_(program) {}

    /// NaN if it is not a constant.
    double operator()(ValueId value) {
        const NodeId node = program_.producer(original(program_, value));
        if (--budget_ < 0) return unknown;
        if (const std::optional<Scalar> scalar = scalar_of(program_, value))
            return scalar->is_number() ? scalar->number : unknown;
        switch (program_.kind(node)) {
            case Python::id<Unary>:
                return program_.fields<Unary>(node).op == Operator::minus ? -operand(node, 0) : unknown;
            case Python::id<Binary>: return arithmetic(about(program_.fields<Binary>(node).op).text, node, 0);
            case Python::id<Call>: return call(node);
            default: return named(node);
        }
    }

private:
    static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
    static constexpr double infinity = std::numeric_limits<double>::infinity();

    double operand(NodeId node, std::size_t index) { return (*this)(program_.operand(node, index)); }

    [[nodiscard]] std::string_view path_of(NodeId node) const {
        const Meaning* meaning = program_.origins[node].meaning;
        return meaning != nullptr && meaning->is == Meaning::Is::named ? meaning->path : std::string_view{};
    }

    [[nodiscard]] double named(NodeId node) const {
        const std::string_view path = path_of(node);
        if (path == "math.pi" || path == "numpy.pi" || path == "torch.pi") return std::numbers::pi;
        return path == "math.inf" || path == "numpy.inf" || path == "torch.inf" ? infinity : unknown;
    }

    /// What overflows or divides by zero raises in Python, and so is no constant.
    double arithmetic(std::string_view op, NodeId node, std::size_t first) {
        const double right = operand(node, first + 1);
        const double left = std::isnan(right) ? unknown : operand(node, first);
        double result = unknown;
        if (std::isnan(left)) return unknown;
        if (op == "+") result = left + right;
        if (op == "-") result = left - right;
        if (op == "*") result = left * right;
        if (op == "/" && right != 0) result = left / right;
        if (op == "**") result = std::pow(left, right);
        return std::isfinite(result) ? result : unknown;
    }

    double call(NodeId node) {
        const std::string_view callee = path_of(program_.source_of(node, 0));
        if (callee == "math.pow" && program_.operand_count(node) == 3) return arithmetic("**", node, 1);
        if (program_.operand_count(node) != 2) return unknown;
        if (callee == "math.sqrt" || callee == "numpy.sqrt") return std::sqrt(operand(node, 1));
        if (callee != "builtins.float") return unknown;
        const std::string_view text = scalar_of(program_, program_.operand(node, 1)).value_or(Scalar{}).text;
        if (text == "inf" || text == "-inf") return text == "inf" ? infinity : -infinity;
        return operand(node, 1);
    }

    const Program& program_;
    int budget_ = 32;
};

}  // namespace detail

/// The number that an expression always gives, such as `math.sqrt(2 / math.pi)` or `float("-inf")`.
inline std::optional<double> constant_of(const Program& program, ValueId value) {
    const double number = detail::Folder{program}(value);
    return std::isnan(number) ? std::nullopt : std::optional{number};
}

}  // namespace graft::py
