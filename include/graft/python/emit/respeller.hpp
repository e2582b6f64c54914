#pragma once

#include <graft/python/emit/spell.hpp>
#include <graft/python/syntax/characters.hpp>
#include <graft/python/syntax/encoding.hpp>

namespace graft::py {

/// Writes the expressions that edits changed. An old one is copied, with what changed inside it; a new one is spelled.
/// They can nest as deep as a sum is long, so what is still to be written waits on a stack.
class Respeller {
public:
    /// A node, and the text whose place it takes.
    struct StandIn {
        Span span;
        AstId syntax;
        NodeId node;
    };

    explicit Respeller(const Program& program)
        : program_(program), source_(program.source), copied_(program.source.comments.size()) {
        for (const auto& [node, syntax] : program.changes.stand_ins)
            stand_ins_.push_back({replaced_text(node, syntax), syntax, node});
        std::sort(stand_ins_.begin(), stand_ins_.end(),
                  [](const StandIn& a, const StandIn& b) { return outer_first(a.span, b.span); });
    }

    /// A node that could not be spelled.
    std::optional<Error> error;

    std::string statement(NodeId node) { return written({{{}, node, {Precedence::none}}}); }

    std::string text_of(const StandIn& stand_in) {
        const std::string_view all = *source_.text;
        std::vector<Piece> pieces;
        add(pieces, stand_in, false);
        const std::string text = written(std::move(pieces));
        return concat(runs_into(all.substr(0, stand_in.span.begin), text) ? " " : "", text,
                      runs_into(text, all.substr(stand_in.span.end)) ? " " : "");
    }

    template <class Visit>
    void for_each_outermost(Visit visit) {
        visit_outermost(stand_ins_.begin(), UINT32_MAX, visit);
    }

    /// The comments in `span` that no text that was written so far has.
    template <class Visit>
    void for_each_lost_comment(Span span, Visit visit) const {
        for_each_comment(span, [&](std::size_t comment) {
            if (!copied_[comment]) visit(source_.comments[comment]);
        });
    }

private:
    /// A text, and then the node if there is one.
    struct Piece {
        std::string text;
        NodeId node{};
        Slot slot{};
    };

    /// Marks where an operand goes. No source has one.
    static constexpr char hole = '\0';

    static bool outer_first(Span a, Span b) { return a.begin != b.begin ? a.begin < b.begin : a.end > b.end; }

    /// `return-x*y` and `(a)*(b)if` are valid, but not with a name in place of the product; `{{` is no field.
    static bool runs_into(std::string_view left, std::string_view right) {
        if (left.empty() || right.empty() || left == byte_order_mark) return false;
        if (is_name_byte(right.front())) return is_name_byte(left.back()) || left.back() == ')';
        return left.back() == '{' && right.front() == '{';
    }

    [[nodiscard]] Precedence level_of(NodeId node) const {
        const AstId syntax = program_.origins[node].syntax;
        return syntax ? precedence_of(source_, syntax) : precedence_of(program_, node);
    }

    /// With the parentheses around an operator that a call or the like replaces, unless they have lines of their own.
    [[nodiscard]] Span replaced_text(NodeId node, AstId syntax) const {
        const Span own = source_.ast[syntax].span;
        if (!source_.ast[syntax].has(AstNode::parenthesised) || precedence_of(source_, syntax) == Precedence::atom ||
            level_of(node) != Precedence::atom || is<Constant, Tuple>(program_, node))
            return own;
        const std::string& all = *source_.text;
        const auto open = static_cast<std::uint32_t>(all.find_last_not_of(' ', own.begin - 1));
        const auto close = static_cast<std::uint32_t>(all.find_first_not_of(' ', own.end));
        return all[open] == '(' && all[close] == ')' ? Span{open, close + 1} : own;
    }

    template <class Visit>
    void visit_outermost(std::vector<StandIn>::iterator next, std::uint32_t end, Visit visit) {
        while (next != stand_ins_.end() && next->span.begin < end) {
            const StandIn& outer = *next;
            visit(outer);
            next = std::partition_point(next, stand_ins_.end(),
                                        [&](const StandIn& each) { return each.span.begin < outer.span.end; });
        }
    }

    template <class Visit>
    void for_each_comment(Span span, Visit visit) const {
        const Buffer<Span>& all = source_.comments;
        for (const Span* each =
                 std::partition_point(all.begin(), all.end(), [&](Span comment) { return comment.begin < span.begin; });
             each != all.end() && each->end <= span.end; ++each) {
            visit(static_cast<std::size_t>(each - all.begin()));
        }
    }

    std::string written(std::vector<Piece> waiting) {
        std::string text;
        std::reverse(waiting.begin(), waiting.end());
        while (!waiting.empty()) {
            const Piece piece = std::move(waiting.back());
            waiting.pop_back();
            (text += runs_into(text, piece.text) ? " " : "") += piece.text;
            if (!piece.node) continue;
            std::vector<Piece> parts = pieces_of(piece.node, piece.slot);
            std::move(parts.rbegin(), parts.rend(), std::back_inserter(waiting));
        }
        return text;
    }

    std::vector<Piece> pieces_of(NodeId node, Slot slot) {
        const AstId syntax = program_.origins[node].syntax;
        const bool is_loose = level_of(node) < slot.loosest;
        const bool enclosed = is_loose || slot.enclosed;
        std::vector<Piece> pieces = syntax ? copied(source_.ast[syntax].span, enclosed) : spelled(node, enclosed);
        const auto breaks_line = [](const Piece& each) { return each.text.find_first_of("\r\n") != std::string::npos; };
        if (is_loose || (!enclosed && std::any_of(pieces.begin(), pieces.end(), breaks_line))) {
            pieces.front().text.insert(0, "(");
            pieces.push_back({")"});
        }
        return pieces;
    }

    std::vector<Piece> copied(Span span, bool enclosed) {
        std::vector<Piece> pieces;
        std::uint32_t done = span.begin;
        const auto copy = [&](Span part) {
            for_each_comment(part, [&](std::size_t comment) { copied_[comment] = true; });
            pieces.push_back({std::string{part.in(*source_.text)}});
        };
        const auto first = std::partition_point(stand_ins_.begin(), stand_ins_.end(),
                                                [&](const StandIn& each) { return !outer_first(span, each.span); });
        visit_outermost(first, span.end, [&](const StandIn& each) {
            copy({std::exchange(done, each.span.end), each.span.begin});
            add(pieces, each, enclosed);
        });
        copy({done, span.end});
        return pieces;
    }

    std::vector<Piece> spelled(NodeId node, bool enclosed) {
        if (is<Conditional>(program_, node)) {
            const auto arm = [&](BlockId block) { return program_.source_of(program_.last(block), 0); };
            const BlockId first = first_block(program_, node);
            const Slot tight{tighter(Precedence::conditional), enclosed};
            return {{"", arm(first), tight},
                    {" if ", program_.source_of(node, 0), tight},
                    {" else ", arm(next_block(program_, first)), {Precedence::conditional, enclosed}}};
        }
        const Result<std::string> outline = spell(program_, node, [](std::size_t) { return std::string{hole}; });
        if (!outline) error = outline.error();
        std::vector<Piece> pieces(1);
        for (const char c : outline.value_or("None")) {
            if (c != hole) {
                pieces.back().text += c;
                continue;
            }
            const std::size_t index = pieces.size() - 1;
            pieces[index].node = program_.source_of(node, index);
            pieces[index].slot = slot_of(program_, node, index);
            pieces[index].slot.enclosed |= enclosed;
            pieces.emplace_back();
        }
        return pieces;
    }

    void add(std::vector<Piece>& pieces, const StandIn& stand_in, bool enclosed) const {
        const AstNode& old = source_.ast[stand_in.syntax];
        if (old.kind == Syntax::AugAssign) {
            const std::string_view target = source_.text_of(source_.ast.child(stand_in.syntax, 0));
            return pieces.push_back({concat(target, " = "), stand_in.node, {Precedence::lambda}});
        }
        if (old.has(AstNode::parenthesised) && stand_in.span == old.span)
            return pieces.push_back({"", stand_in.node, {Precedence::none, true}});
        const NodeId user = *program_.users(value_of(stand_in.node)).begin();
        if (is<Attribute, SetAttribute, DeleteAttribute>(program_, user) && is_number(program_, stand_in.node)) {
            pieces.push_back({"(", stand_in.node, {Precedence::none, true}});
            return pieces.push_back({")"});
        }
        // The slots after the first are alike, so the operands of a long call need not be searched.
        const std::size_t last = program_.operand_count(user) - 1;
        Slot slot = slot_of(program_, user, program_.source_of(user, 0) == stand_in.node ? 0 : last);
        slot.loosest = std::min(slot.loosest, precedence_of(source_, stand_in.syntax));
        slot.enclosed |= enclosed;
        pieces.push_back({"", stand_in.node, slot});
    }

    const Program& program_;
    const Source& source_;
    std::vector<StandIn> stand_ins_;
    std::vector<bool> copied_;
};

}  // namespace graft::py
