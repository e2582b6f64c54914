#pragma once

#include <graft/anf/module.hpp>
#include <graft/python/emit/strings.hpp>

namespace graft::anf {

/// Spells single nodes as Python statements. Each value has a name that nothing else in the file has.
class Statements {
protected:
    Statements(const Module& module, std::string runtime) : module_(module), runtime_(std::move(runtime)) {}

    std::string unused(std::string name) const {
        while (module_.symbols.find(name)) name += '_';
        return name;
    }

    std::string name(NodeId node) {
        if (numbers_[node] == 0) numbers_.at(node) = ++count_;
        return unused(concat(text(module_.origins[node].name), '_', numbers_[node]));
    }

    [[nodiscard]] std::string_view text(Symbol symbol) const { return module_.symbols[symbol]; }

    [[nodiscard]] std::string enclosed(Symbol spelling) const { return py::self_contained(text(spelling)); }

    std::string operand(NodeId node, std::size_t index = 0) {
        const NodeId given = module_.source_of(node, index);
        switch (module_.kind(given)) {
            case id<Keyword>: return concat(text(get<Keyword>(given).name), '=', operand(given));
            case id<Starred>: return '*' + operand(given);
            case id<DoubleStarred>: return "**" + operand(given);
            case id<Nothing>: return runtime_ + ".nothing";
            default: return name(given);
        }
    }

    template <NodeKind K>
    [[nodiscard]] const K& get(NodeId node) const {
        return module_.fields<K>(node);
    }

    /// For any node that is not a Function or a Parameter; nothing for one that its user spells.
    std::string statement(NodeId node) {
        const std::size_t count = module_.operand_count(node);
        switch (module_.kind(node)) {
            case id<Constant>:
                if (has_users(module_, node)) break;
                [[fallthrough]];
            case id<Nothing>:
            case id<Keyword>:
            case id<Starred>:
            case id<DoubleStarred>: return {};
            case id<Jump>: return concat("return ", operands(node), count == 1 ? "," : "");
            case id<Return>:
            case id<Leave>: return "return None, " + operand(node);
            case id<Yield>: return concat("return None, ", operand(node, 1), ", ", operand(node));
            case id<Raise>:
                return concat("raise", count > 0 ? ' ' + operand(node) : "",
                              count > 1 ? " from " + operand(node, 1) : "");
            case id<Fail>: return concat("assert False", count > 0 ? ", " + operand(node) : "");
            case id<Assign>: {
                const std::string_view target = text(get<Assign>(node).name);
                return count == 0 ? concat("del ", target) : concat(target, " = ", operand(node));
            }
            case id<Store>: return concat(operand(node), "[0] = ", operand(node, 1));
            case id<SetAttr>: return concat(member(node, get<SetAttr>(node).name), " = ", operand(node, 1));
            case id<DelAttr>: return "del " + member(node, get<DelAttr>(node).name);
            case id<SetItem>: return concat(item(node), " = ", operand(node, 2));
            case id<DelItem>: return "del " + item(node);
            case id<Append>:
                return concat(operand(node), get<Append>(node).to_set ? ".add(" : ".append(", operand(node, 1), ')');
            case id<Unpack>: return unpack(node);
            case id<Binary>:
                if (!get<Binary>(node).in_place) break;
                return concat(name(node), " = ", operand(node), "; ", name(node), ' ',
                              py::about(get<Binary>(node).op).text, "= ", operand(node, 1));
            default: break;
        }
        return concat(name(node), " = ", expression(node));
    }

    const Module& module_;
    std::string runtime_;
    std::uint32_t count_ = 0;

private:
    std::string operands(NodeId node, std::size_t first = 0) {
        std::string list;
        for (std::size_t index = first; index < module_.operand_count(node); ++index)
            (list += index == first ? "" : ", ") += operand(node, index);
        return list;
    }
    std::string member(NodeId node, Symbol field) { return concat(operand(node), '.', text(field)); }
    std::string item(NodeId node) { return concat(operand(node), '[', operand(node, 1), ']'); }
    std::string helper(std::string_view function, std::string_view arguments) const {
        return concat(runtime_, '.', function, '(', arguments, ')');
    }

    std::string expression(NodeId node) {
        const std::size_t count = module_.operand_count(node);
        switch (module_.kind(node)) {
            case id<Constant>: return enclosed(get<Constant>(node).text);
            case id<Switch>: return concat(operand(node, 1), " if ", operand(node), " else ", operand(node, 2));
            case id<With>: return helper("within", operands(node));
            case id<Resolve>: {
                const Resolve resolve = get<Resolve>(node);
                if (resolve.space == Space::super) return concat("super(__class__, ", operand(node), ')');
                return resolve.space == Space::field ? member(node, resolve.name) : std::string{text(resolve.name)};
            }
            case id<Cell>:
            case id<List>: return concat('[', operands(node), ']');
            case id<Load>: return operand(node) + "[0]";
            case id<Bound>:
                return helper("bound", concat(operand(node), ", \"", text(get<Bound>(node).name), "\", ",
                                              static_cast<int>(get<Bound>(node).from)));
            case id<Apply>: return concat(operand(node), '(', operands(node, 1), ')');
            case id<Collect>:
                return get<Collect>(node).mapping ? concat("{**", operand(node), '}')
                                                  : concat("(*", operand(node), ",)");
            case id<Unary>: {
                const Operator op = get<Unary>(node).op;
                return concat(py::about(op).text, op == Operator::logical_not ? " " : "", operand(node));
            }
            case id<Binary>:
                return concat(operand(node), ' ', py::about(get<Binary>(node).op).text, ' ', operand(node, 1));
            case id<GetAttr>: return member(node, get<GetAttr>(node).name);
            case id<GetItem>: return item(node);
            case id<Tuple>: return concat('(', operands(node), count == 1 ? ",)" : ")");
            case id<Set>: return count == 0 ? "{*()}" : concat('{', operands(node), '}');
            case id<Dict>: return dictionary(node);
            case id<Slice>: return helper("slice", operands(node));
            case id<Iterate>: return helper("iter", operand(node));
            case id<Next>: return helper("next", concat(operand(node), ", ", runtime_, ".nothing"));
            case id<Present>: return concat(operand(node), " is not ", runtime_, ".nothing");
            case id<Format>: {
                const char conversion = get<Format>(node).conversion;
                return concat("f\"{", operand(node), conversion != 0 ? concat('!', conversion) : "",
                              count > 1 ? concat(":{", operand(node, 1), '}') : "", "}\"");
            }
            default:
                GRAFT_ASSERT(is<Concatenate>(module_, node), "this kind has no spelling");
                return concat("\"\".join([", operands(node), "])");
        }
    }

    std::string dictionary(NodeId node) {
        std::string entries;
        for (std::size_t index = 0; index < module_.operand_count(node); ++index) {
            (entries += index == 0 ? "" : ", ") += operand(node, index);
            if (!is<DoubleStarred>(module_, module_.source_of(node, index))) entries += ": " + operand(node, ++index);
        }
        return concat('{', entries, '}');
    }

    std::string unpack(NodeId node) {
        const Unpack shape = get<Unpack>(node);
        std::string targets;
        std::string elements;
        for (std::uint32_t index = 0; index < shape.count; ++index) {
            const std::string element = concat(index == 0 ? "" : " ", unused(concat("_e", index)), ',');
            targets += index == shape.star ? '*' + element : element;
            elements += element;
        }
        return concat('(', targets, ") = ", operand(node), "; ", name(node), " = (", elements, ')');
    }

    SideTable<NodeId, std::uint32_t> numbers_;
};

}  // namespace graft::anf
