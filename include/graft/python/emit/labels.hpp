#pragma once

#include <graft/python/adapter/program.hpp>

namespace graft::py {

/// What the table and the picture say of a Python node, beyond its kind.
struct Labels {
    std::string operator()(const Program& program, NodeId node) const {
        if (const VariableId variable = program.variable_of(node)) return std::string{program.name_of(variable)};
        const Symbols& symbols = program.source.symbols;
        const Symbol name = field_in<Symbol, Attribute, SetAttribute, DeleteAttribute, Keyword>(
            program, node, [](const auto& fields) { return fields.name; });
        if (name) return std::string{symbols[name]};
        const Operator op = field_in<Operator, Unary, Binary, InPlace, Logical>(
            program, node, [](const auto& fields) { return fields.op; });
        if (op != Operator::none) return concat(about(op).text, is<InPlace>(program, node) ? "=" : "");
        switch (program.kind(node)) {
            case Python::id<Constant>:
            case Python::id<Text>: return std::string{program.text_of(node)};
            case Python::id<Case>:
            case Python::id<Verbatim>: return std::string{program.source.text_of(program.origins[node].syntax)};
            case Python::id<Give>: return std::string{about(program.fields<Give>(node).comparison).text};
            case Python::id<Element>: return concat(program.fields<Element>(node).index);
            case Python::id<Call>: return call(program, node);
            case Python::id<Function>:
            case Python::id<Class>:
                return is_used(program, value_of(node)) ? (*this)(program, *program.users(value_of(node)).begin()) : "";
            case Python::id<Import>: {
                const Import fields = program.fields<Import>(node);
                return concat(fields.name ? concat(symbols[fields.name], " from ") : "", symbols[fields.module]);
            }
            default: return {};
        }
    }

    /// A picture shows the flow of data: a read is an arrow, and the name of a callee is in the label of its call.
    [[nodiscard]] bool folds(const Program& program, NodeId node) const {
        if (is<Read>(program, node)) return true;
        if (is<Store>(program, node))
            return is<Function, Class, Import>(program, program.source_of(node, 0)) &&
                   !is_used(program, value_of(node));
        return is<Load, Attribute>(program, node) && names_callee(program, node);
    }

    /// Whether a folded node stands for no data at all, so that no arrow passes through it.
    [[nodiscard]] bool ends_arrows(const Program& program, NodeId node) const {
        return is<Read>(program, node) && is_self(program, node) && names_callee(program, node);
    }

private:
    static constexpr int longest_path = 8;

    template <class Value, NodeKind... Kinds, class Get>
    static Value field_in(const Program& program, NodeId node, Get get) {
        Value found{};
        ((found = is<Kinds>(program, node) ? get(program.fields<Kinds>(node)) : found), ...);
        return found;
    }

    static bool is_self(const Program& program, NodeId read) {
        return is<Parameter>(program, program.source_of(read, 0)) && program.origins[read].meaning != nullptr;
    }

    /// Whether a node is a piece of a dotted name that is called.
    static bool names_callee(const Program& program, NodeId node) {
        for (int depth = 0; depth < longest_path && is_used(program, value_of(node)); ++depth) {
            const NodeId user = *program.users(value_of(node)).begin();
            if (!is<Attribute>(program, user)) return is<Call>(program, user) && program.source_of(user, 0) == node;
            node = user;
        }
        return false;
    }

    /// The callee as it is written, and the class of a layer.
    [[nodiscard]] std::string call(const Program& program, NodeId node) const {
        NodeId piece = program.source_of(node, 0);
        const Meaning* meaning = program.origins[piece].meaning;
        std::string path;
        for (int depth = 0; depth < longest_path && is<Attribute>(program, piece); ++depth) {
            path.insert(0, '.' + (*this)(program, piece));
            piece = program.source_of(piece, 0);
        }
        if (is<Read, Load>(program, piece)) path.insert(0, (*this)(program, piece));
        const bool is_layer = meaning != nullptr && meaning->is == Meaning::Is::instance && !meaning->path.empty();
        return is_layer ? concat(path, ": ", last_part(meaning->path)) : path;
    }
};

}  // namespace graft::py
