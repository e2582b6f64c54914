#pragma once

#include <graft/anf/lowering/variables.hpp>
#include <graft/python/emit/roles.hpp>
#include <graft/python/emit/strings.hpp>

namespace graft::anf::lowering {

/// The nodes of the source that neither branch nor jump.
class Operations : public Variables {
protected:
    using Variables::Variables;

    ValueId operation(NodeId node) {
        switch (source_.kind(node)) {
            case py_id<py::Constant>: return constant(get<py::Constant>(node).literal, source_.text_of(node));
            case py_id<py::Read>: return read(node);
            case py_id<py::Bind>: return bind(get<py::Bind>(node).variable, input(node));
            case py_id<py::Load>: return survey_.is_bare_super(node) ? ValueId{} : load(node);
            case py_id<py::Store>: return store(get<py::Store>(node).variable, input(node));
            case py_id<py::Unbind>:
            case py_id<py::Delete>: remove(node); return {};
            case py_id<py::Attribute>: {
                const Symbol name = mangled(get<py::Attribute>(node).name);
                return input(node) == self_ ? add(Resolve{{}, Space::field, name}, self_)
                                            : add(GetAttr{{}, name}, input(node));
            }
            case py_id<py::SetAttribute>:
                return add(SetAttr{{}, mangled(get<py::SetAttribute>(node).name)}, input(node, 1), input(node));
            case py_id<py::DeleteAttribute>:
                return add(DelAttr{{}, mangled(get<py::DeleteAttribute>(node).name)}, input(node));
            case py_id<py::Subscript>: return add(GetItem{}, input(node), input(node, 1));
            case py_id<py::SetSubscript>: return add(SetItem{}, input(node, 1), input(node, 2), input(node));
            case py_id<py::DeleteSubscript>: return add(DelItem{}, input(node), input(node, 1));
            case py_id<py::Slice>: return slice(node);
            case py_id<py::Unary>: return add(Unary{{}, get<py::Unary>(node).op}, input(node));
            case py_id<py::Binary>: return add(Binary{{}, get<py::Binary>(node).op}, input(node), input(node, 1));
            case py_id<py::InPlace>:
                return add(Binary{{}, get<py::InPlace>(node).op, true}, input(node), input(node, 1));
            case py_id<py::Call>: return call(node);
            case py_id<py::Keyword>: return input(node);
            case py_id<py::Starred>:
            case py_id<py::DoubleStarred>:
                return is_read_by_call(node) ? input(node)
                                             : add(Collect{{}, is<py::DoubleStarred>(source_, node)}, input(node));
            case py_id<py::Tuple>: return add(Tuple{}, inputs(node));
            case py_id<py::List>: return add(List{}, inputs(node));
            case py_id<py::Set>: return add(Set{}, inputs(node));
            case py_id<py::Dict>: return add(Dict{}, inputs(node));
            case py_id<py::Unpack>:
                return add(Unpack{{}, get<py::Unpack>(node).count, get<py::Unpack>(node).star}, input(node));
            case py_id<py::Element>: {
                const Symbol index = module_.symbols.intern(concat(get<py::Element>(node).index));
                return add(GetItem{}, input(node), add(Constant{{}, Literal::integer, index}));
            }
            case py_id<py::Text>: return add(Constant{{}, Literal::string, module_.symbols.intern(literal_of(node))});
            case py_id<py::Field>: return add(Format{{}, get<py::Field>(node).conversion}, inputs(node));
            case py_id<py::Format>:
                return source_.operand_count(node) == 1 ? input(node) : add(Concatenate{}, inputs(node));
            default:
                GRAFT_ASSERT((is<py::Merge, py::Undefined, py::Discard, py::Verbatim>(source_, node)),
                             "this kind has no lowering");
                return {};
        }
    }

    template <NodeKind K>
    [[nodiscard]] const K& get(NodeId node) const {
        return source_.fields<K>(node);
    }

    /// The operands from `first` on, marked where they have a keyword or stars. They last until the next call.
    std::span<const ValueId> inputs(NodeId node, std::size_t first = 0) {
        operands_.clear();
        for (std::size_t index = first; index < source_.operand_count(node); ++index) {
            const NodeId operand = source_.source_of(node, index);
            ValueId value = values_[operand];
            if (is<py::Keyword>(source_, operand)) value = add(Keyword{{}, get<py::Keyword>(operand).name}, value);
            if (is<py::Starred>(source_, operand)) value = add(Starred{}, value);
            if (is<py::DoubleStarred>(source_, operand)) value = add(DoubleStarred{}, value);
            operands_.push_back(value);
        }
        return operands_;
    }

    /// The first parameter of the method that is being lowered.
    ValueId self_;

private:
    ValueId call(NodeId node) {
        if (input(node)) return add(Apply{}, inputs(node));
        const py::ScopeId frame = source_.scopes[source_.scope_of[source_.block_of(node)]].frame;
        return add(Resolve{{}, Space::super, module_.symbols.borrow("super")}, values_[survey_.receiver(frame)]);
    }

    /// Nothing runs between a call's last argument and the call.
    [[nodiscard]] bool is_read_by_call(NodeId starred) const {
        const NodeId user = py::roles::parent_of(source_, starred);
        return (is<py::Call>(source_, user) && source_.next(starred) == user) ||
               py::roles::is_lone_star(source_, starred);
    }

    ValueId slice(NodeId node) {
        const py::Slice has = get<py::Slice>(node);
        std::size_t index = 0;
        const auto part = [&](bool given) { return given ? input(node, index++) : none(); };
        const std::array bounds{part(has.has_lower), part(has.has_upper), part(has.has_step)};
        return add(Slice{}, std::span<const ValueId>{bounds});
    }

    /// A piece of an f-string, as a literal of its own.
    [[nodiscard]] std::string literal_of(NodeId piece) const {
        const std::string_view text = source_.text_of(piece);
        const std::string_view opening = source_.source.symbols[get<py::Text>(piece).opening];
        std::string literal;
        if (opening.empty()) {
            for (std::size_t at = 0; at < text.size(); ++at) {
                if (text.substr(at, 2) == "\r\n") continue;
                if (text[at] == '"' || text[at] == '\\') literal += '\\';
                literal += text[at] == '\n' || text[at] == '\r' ? "\\n" : text.substr(at, 1);
            }
            return concat('"', literal, '"');
        }
        const std::string_view quotes = py::closing_of(opening);
        // An empty field keeps the last character from running into the closing quotes.
        const bool runs_on = text.ends_with('\\') || text.ends_with(quotes[0]);
        literal = opening;
        if (!runs_on && text.find_first_of("{}") == std::string_view::npos)
            std::erase_if(literal, [](char letter) { return letter == 'f' || letter == 'F'; });
        return concat(literal, text, runs_on ? (quotes[0] == '"' ? "{''}" : "{\"\"}") : "", quotes);
    }
};

}  // namespace graft::anf::lowering
