#pragma once

#include <graft/anf/module.hpp>
#include <graft/io/description.hpp>
#include <graft/python/emit/parameter_list.hpp>

namespace graft::anf {

/// A node's fields as text: the `shape` of a `getattr`, the `+` of a `binary`.
inline std::string details(const Module& module, NodeId node) {
    const auto text = [&](Symbol symbol) { return std::string{module.symbols[symbol]}; };
    const auto in_space = [&](const auto& fields) {
        constexpr std::array prefixes{"", "nonlocal ", "self.", ""};
        return prefixes[static_cast<std::size_t>(fields.space)] + text(fields.name);
    };
    switch (module.kind(node)) {
        case id<Constant>: return text(module.fields<Constant>(node).text);
        case id<Parameter>: return text(module.origins[node].name);
        case id<Function>:
            return text(module.is_closure(node) ? module.signature(node).qualified_name : module.origins[node].name);
        case id<Resolve>: return in_space(module.fields<Resolve>(node));
        case id<Assign>: return in_space(module.fields<Assign>(node));
        case id<Bound>: return text(module.fields<Bound>(node).name);
        case id<Keyword>: return text(module.fields<Keyword>(node).name);
        case id<GetAttr>: return text(module.fields<GetAttr>(node).name);
        case id<SetAttr>: return text(module.fields<SetAttr>(node).name);
        case id<DelAttr>: return text(module.fields<DelAttr>(node).name);
        case id<Collect>: return module.fields<Collect>(node).mapping ? "**" : "*";
        case id<Unary>: return concat(py::about(module.fields<Unary>(node).op).text);
        case id<Binary>: {
            const Binary binary = module.fields<Binary>(node);
            return concat(py::about(binary.op).text, binary.in_place ? "=" : "");
        }
        case id<Unpack>: {
            const Unpack unpack = module.fields<Unpack>(node);
            return concat(unpack.count, unpack.star == Unpack::no_star ? "" : concat(" *", unpack.star));
        }
        case id<Format>: {
            const char conversion = module.fields<Format>(node).conversion;
            return conversion != 0 ? concat('!', conversion) : "";
        }
        default: return {};
    }
}

/// `spell` gives each parameter without its stars.
template <class Spell>
std::string parameter_list(const Module& module, NodeId function, Spell spell) {
    py::ParameterList list;
    for (const NodeId each : module.parameters(function)) list.add(module.fields<Parameter>(each).kind, spell(each));
    return list.text();
}

/// Lists one function after another, with no nesting. Values are numbered within each outermost function.
class Listing {
public:
    explicit Listing(const Module& module) : module_(module), lines_(module.lines()) {}

    std::string run() && {
        for (const NodeId root : nodes_in(module_, module_.body())) {
            count_ = 0;
            // Blocks are defined last first, so a stack of them reads in the order of the source.
            for (std::vector<NodeId> waiting{root}; !waiting.empty();) {
                const NodeId function = waiting.back();
                waiting.pop_back();
                heading(function);
                for (const NodeId node : nodes_in(module_, module_.first_block(function))) {
                    if (is<Function>(module_, node)) waiting.push_back(node);
                    statement(node, module_.origins[function].scope);
                }
            }
            text_ += '\n';
        }
        for (const Refusal& refusal : module_.refusals)
            text_ += concat("# ", refusal.position.line, ':', refusal.position.column, ' ', refusal.message, '\n');
        return std::move(text_);
    }

private:
    static std::string one_line(std::string_view text) { return printable(text, std::string::npos); }
    [[nodiscard]] std::string one_line(Symbol spelling) const { return one_line(module_.symbols[spelling]); }

    template <class T>
    static std::string spelled(const T& flag) {
        if constexpr (std::same_as<T, std::string>) {
            return concat('"', one_line(flag), '"');
        } else if constexpr (std::same_as<T, bool>) {
            return flag ? "True" : "False";
        } else {
            return std::to_string(flag);
        }
    }

    std::string name(NodeId node) {
        switch (module_.kind(node)) {
            case id<Constant>: return one_line(module_.fields<Constant>(node).text);
            case id<Nothing>: return "nothing";
            case id<Keyword>: return concat(module_.symbols[module_.fields<Keyword>(node).name], '=', operands(node));
            case id<Starred>: return '*' + operands(node);
            case id<DoubleStarred>: return "**" + operands(node);
            default: break;
        }
        if (numbers_[node] == 0) numbers_.at(node) = ++count_;
        const std::string_view given = module_.symbols[module_.origins[node].name];
        return concat(is<Function>(module_, node) ? '@' : '%', given, given.empty() ? "" : ".", numbers_[node]);
    }

    std::string operands(NodeId node, std::size_t first = 0) {
        std::string list;
        for (std::size_t index = first; index < module_.operand_count(node); ++index)
            (list += index == first ? "" : ", ") += name(module_.source_of(node, index));
        return list;
    }

    void finish_line(NodeId node, Symbol known_scope) {
        const Origin origin = module_.origins[node];
        const Position at = lines_.locate(origin.span.begin);
        text_ += concat("  # ", at.line, ':', at.column);
        if (origin.scope != known_scope) text_ += concat(" in ", one_line(origin.scope));
        text_ += '\n';
    }

    void heading(NodeId function) {
        const bool outermost = module_.block_of(function) == module_.body();
        text_ += outermost ? "function " + details(module_, function) : name(function);
        const auto spell = [&](NodeId parameter) {
            const Symbol fallback = module_.fields<Parameter>(parameter).fallback;
            return concat(name(parameter), fallback ? "=" : "", one_line(fallback));
        };
        text_ += concat('(', parameter_list(module_, function, spell), ')');
        for (const auto& [flag, value] : module_.note(function).attributes)
            text_ +=
                concat(' ', one_line(flag), '=', std::visit([](const auto& held) { return spelled(held); }, value));
        text_ += ':';
        finish_line(function, outermost ? Symbol{} : module_.origins[function].scope);
    }

    void statement(NodeId node, Symbol scope) {
        if (is<Parameter, Constant, Nothing, Keyword, Starred, DoubleStarred>(module_, node) ||
            module_.has_role(node, Role::block))
            return;
        text_ += "    ";
        if (module_.result_count(node) > 0) text_ += name(node) + " = ";
        if (is<Jump, Apply>(module_, node)) {
            text_ += concat(is<Jump>(module_, node) ? "jump " : "", name(module_.source_of(node, 0)));
            text_ += concat('(', operands(node, 1), ')');
        } else {
            const std::string fields = details(module_, node);
            text_ += concat(info_of(module_, node).name, fields.empty() ? "" : concat('[', fields, ']'));
            if (module_.operand_count(node) > 0) text_ += concat('(', operands(node), ')');
        }
        finish_line(node, scope);
    }

    const Module& module_;
    Lines lines_;
    SideTable<NodeId, std::uint32_t> numbers_;
    std::uint32_t count_ = 0;
    std::string text_;
};

inline std::string to_text(const Module& module) { return Listing{module}.run(); }

}  // namespace graft::anf
