#pragma once

#include <graft/python/syntax/ast.hpp>
#include <string>

namespace graft::py {

/// Parameters as Python writes them, with their stars, `/` and `*`.
class ParameterList {
public:
    void add(ParameterKind kind, std::string_view parameter) {
        if (last_ == ParameterKind::positional_only && kind != last_) put("/");
        if (kind == ParameterKind::keyword_only && last_ < ParameterKind::variadic) put("*");
        put(kind == ParameterKind::variadic ? "*" : (kind == ParameterKind::variadic_keywords ? "**" : ""));
        text_ += parameter;
        last_ = kind;
    }

    [[nodiscard]] std::string text() const { return last_ == ParameterKind::positional_only ? text_ + ", /" : text_; }

private:
    void put(std::string_view start) { (text_ += text_.empty() ? "" : ", ") += start; }

    std::string text_;
    ParameterKind last_ = ParameterKind::positional;
};

}  // namespace graft::py
