#pragma once

#include <graft/python/adapter/builder.hpp>
#include <graft/python/adapter/facts.hpp>
#include <graft/python/adapter/objects.hpp>

namespace graft::py::lowering {

class Expressions : public Builder {
protected:
    using Builder::Builder;

    /// A long sum or chain of calls is deep on its left, so that side is followed with a loop.
    NodeId expression(AstId id) {
        if (!id) return {};
        const std::size_t start = spine_.size();
        for (; extends_first_child(ast_.kind(id)); id = ast_.child(id, 0)) spine_.push_back(id);
        NodeId value = ast_.kind(id) == Syntax::Name ? read(id) : other(id);
        while (spine_.size() > start) value = extend(spine_.pop_back(), value);
        return value;
    }

    void give(AstId value, Operator comparison = Operator::none) {
        add(Give{{}, comparison}, value, {expression(value)});
    }

    NodeId attribute(AstId id, NodeId object) {
        const Meaning* owner = meaning_of(object);
        // Each step of a dotted name copies the path before it.
        constexpr std::size_t longest_path = 1024;
        const Meaning* meaning = owner != nullptr && owner->path.size() < longest_path
                                     ? program_.names->member(*owner, program_.source.name_of(id))
                                     : nullptr;
        return add(Attribute{{}, ast_[id].symbol}, id, {object}, meaning);
    }

    /// Python evaluates all positional arguments before any keyword, however they are written.
    void hold_arguments(std::span<const AstId> arguments) {
        for (const AstId each : arguments) {
            if (ast_.kind(each) != Syntax::Keyword) hold(expression(each));
        }
        for (const AstId each : arguments) {
            if (ast_.kind(each) != Syntax::Keyword) continue;
            const NodeId value = expression(ast_.child(each, 0));
            hold(ast_[each].symbol ? add(Keyword{{}, ast_[each].symbol}, each, {value})
                                   : add(DoubleStarred{}, each, {value}));
        }
    }

    void hold_defaults(AstId parameters) {
        for (const AstId parameter : ast_.children(parameters)) {
            if (const AstId fallback = ast_.child(parameter, 2)) hold(expression(fallback));
        }
    }

    void assign(AstId target, NodeId value) {
        const auto parts = ast_.children(target);
        switch (ast_.kind(target)) {
            case Syntax::Name: bind(target, value, target); break;
            case Syntax::Attribute:
                add(SetAttribute{{}, ast_[target].symbol}, target, {value, expression(parts[0])});
                break;
            case Syntax::Subscript:
                add(SetSubscript{}, target, {value, expression(parts[0]), expression(parts[1])});
                break;
            case Syntax::Starred: assign(parts[0], value); break;
            default: {
                const auto star = std::find_if(parts.begin(), parts.end(),
                                               [&](AstId part) { return ast_.kind(part) == Syntax::Starred; });
                const auto count = static_cast<std::uint32_t>(parts.size());
                const NodeId all = add(
                    Unpack{{},
                           count,
                           star == parts.end() ? Unpack::no_star : static_cast<std::uint32_t>(star - parts.begin())},
                    target, {value});
                for (std::uint32_t index = 0; index < count; ++index)
                    assign(parts[index], add(Element{{}, index}, parts[index], {all}));
            }
        }
    }

private:
    static bool extends_first_child(Syntax kind) {
        return kind == Syntax::Attribute || kind == Syntax::Call || kind == Syntax::BinOp || kind == Syntax::Subscript;
    }

    NodeId extend(AstId id, NodeId first) {
        switch (ast_.kind(id)) {
            case Syntax::Attribute: return attribute(id, first);
            case Syntax::BinOp: return add(Binary{{}, ast_[id].op()}, id, {first, expression(ast_.child(id, 1))});
            case Syntax::Subscript: {
                const NodeId index = expression(ast_.child(id, 1));
                return add(Subscript{}, id, {first, index}, item_of(program_, first, index));
            }
            default: {
                const std::size_t start = mark();
                hold(first);
                hold_arguments(ast_.children(id).subspan(1));
                const Call fields = makes_plain_layer(program_, first, id) ? Call{{}, {}, Effects::none}
                                                                           : classify_call(program_, held(start));
                return note_result(program_, gather(fields, id, start));
            }
        }
    }

    NodeId other(AstId id) {
        const auto parts = ast_.children(id);
        switch (ast_.kind(id)) {
            case Syntax::Constant: return add(Constant{{}, ast_[id].literal()}, id);
            case Syntax::UnaryOp: return add(Unary{{}, ast_[id].op()}, id, {expression(parts[0])});
            case Syntax::Starred: return add(Starred{}, id, {expression(parts[0])});
            case Syntax::Await: return add(Await{}, id, {expression(parts[0])});
            case Syntax::Yield:
            case Syntax::YieldFrom:
                return add(Yield{{}, ast_.kind(id) == Syntax::YieldFrom}, id, {expression(parts[0])});
            case Syntax::NamedExpr: return bind(parts[0], expression(parts[1]), id);
            case Syntax::Slice:
                return add(Slice{{}, !!parts[0], !!parts[1], !!parts[2]}, id,
                           {expression(parts[0]), expression(parts[1]), expression(parts[2])});
            case Syntax::Tuple: return display(Tuple{}, id);
            case Syntax::List: return display(List{}, id);
            case Syntax::Set: return display(Set{}, id);
            case Syntax::Dict: return dictionary(id);
            case Syntax::BoolOp:
                return short_circuit(add(Logical{{}, ast_[id].op()}, id, {expression(parts[0])}), parts.subspan(1));
            case Syntax::Compare: return comparison(id);
            case Syntax::IfExp: return conditional(id);
            case Syntax::Lambda: return lambda(id);
            case Syntax::JoinedStr:
            case Syntax::TemplateStr: return formatted(id);
            default: return comprehension(id);
        }
    }

    template <NodeKind K>
    [[gnu::noinline]] NodeId display(K fields, AstId id) {
        const std::size_t start = mark();
        for (const AstId element : ast_.children(id)) hold(expression(element));
        return gather(fields, id, start);
    }

    [[gnu::noinline]] NodeId dictionary(AstId id) {
        const std::size_t start = mark();
        for (auto rest = ast_.children(id); !rest.empty(); rest = rest.subspan(2)) {
            if (rest[0]) hold(expression(rest[0]));
            hold(rest[0] ? expression(rest[1]) : add(DoubleStarred{}, rest[1], {expression(rest[1])}));
        }
        return gather(Dict{}, id, start);
    }

    [[gnu::noinline]] NodeId comparison(AstId id) {
        const auto parts = ast_.children(id);
        const NodeId left = expression(parts[0]);
        if (parts.size() == 2)
            return add(Binary{{}, ast_[parts[1]].op()}, id, {left, expression(ast_.child(parts[1], 0))});
        return short_circuit(add(Comparisons{}, id, {left}), parts.subspan(1));
    }

    [[gnu::noinline]] NodeId short_circuit(NodeId node, std::span<const AstId> rest) {
        Ssa::Join done{ssa_.mark()};
        for (const AstId part : rest) {
            const bool compares = ast_.kind(part) == Syntax::Comparison;
            if (!compares || part != rest[0]) ssa_.arrive(done);
            in_block(node, [&] { compares ? give(ast_.child(part, 0), ast_[part].op()) : give(part); });
        }
        return land(done, node);
    }

    [[gnu::noinline]] NodeId conditional(AstId id) {
        const NodeId node = add(Conditional{}, id, {expression(ast_.child(id, 1))});
        Ssa::Join done{ssa_.mark()};
        in_block(node, [&] { give(ast_.child(id, 0)); });
        ssa_.arrive(done);
        ssa_.rewind(done.mark);
        in_block(node, [&] { give(ast_.child(id, 2)); });
        return land(done, node);
    }

    NodeId land(Ssa::Join& done, NodeId node) {
        ssa_.arrive(done);
        if (ssa_.reachable) ssa_.land(done, at_.block);
        return node;
    }

    [[gnu::noinline]] NodeId lambda(AstId id) {
        const std::size_t start = mark();
        hold_defaults(ast_.child(id, 0));
        const NodeId node = gather(Lambda{{}, scopes_.scope(id)}, id, start);
        in_scope(node, scopes_.scope(id), [&] {
            parameters(ast_.child(id, 0), nullptr);
            give(ast_.child(id, 1));
        });
        return node;
    }

    [[gnu::noinline]] NodeId comprehension(AstId id) {
        const auto parts = ast_.children(id);
        const auto clauses = parts.subspan(ast_.kind(id) == Syntax::DictComp ? 2 : 1);
        const NodeId node = add(Comprehension{{}, ast_.kind(id), ast_[clauses[0]].has(AstNode::is_async)}, id,
                                {expression(ast_.child(clauses[0], 1))});
        in_scope(node, scopes_.scope(id), [&] {
            for (const AstId clause : clauses) {
                const auto pieces = ast_.children(clause);
                const Clause fields{{}, ast_[clause].has(AstNode::is_async)};
                assign(pieces[0],
                       clause == clauses[0] ? add(Item{}, clause) : add(fields, clause, {expression(pieces[1])}));
                for (const AstId condition : pieces.subspan(2)) add(Filter{}, condition, {expression(condition)});
            }
            add(Give{}, parts[0],
                {expression(parts[0]), ast_.kind(id) == Syntax::DictComp ? expression(parts[1]) : NodeId{}});
        });
        return node;
    }

    [[gnu::noinline]] NodeId formatted(AstId id) {
        const std::size_t start = mark();
        const bool is_template = ast_.kind(id) == Syntax::TemplateStr;
        for (const AstId part : ast_.children(id)) {
            ast_.kind(part) == Syntax::Constant ? hold(expression(part))
                                                : hold_pieces(part, ast_[part].symbol, is_template);
        }
        return gather(Format{{}, is_template}, id, start);
    }

    void hold_pieces(AstId string, Symbol opening, bool is_template) {
        for (const AstId piece : ast_.children(string)) {
            if (ast_.kind(piece) == Syntax::FormatText) {
                hold(add(Text{{}, opening}, piece));
                continue;
            }
            const AstId label = ast_.child(piece, 1);
            const AstId layout = ast_.child(piece, 2);
            if (label) hold(add(Text{}, label));
            const Origin::Quoting outer = at_.quoting;
            at_.quoting = std::max(outer, label || is_template ? Origin::Quoting::shown : Origin::Quoting::in_field);
            const std::size_t start = mark();
            hold(expression(ast_.child(piece, 0)));
            if (layout) {
                hold_pieces(layout, opening, false);
                hold(gather(Format{}, layout, start + 1));
            }
            at_.quoting = outer;
            const char conversion = static_cast<char>(ast_[piece].detail);
            hold(gather(Field{{}, conversion == 0 && label && !layout ? 'r' : conversion, opening}, piece, start));
        }
    }

    Buffer<AstId> spine_;
};

}  // namespace graft::py::lowering
