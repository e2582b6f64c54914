#pragma once

#include <graft/python/emit/layout.hpp>
#include <graft/python/emit/spell.hpp>

namespace graft::py {

/// A text in the file's own encoding.
inline Result<std::string> encoded(const Source& source, std::string text) {
    if (source.encoding.empty()) return text;
    if (transcode(*source.text, "UTF-8", source.encoding).value_or("") != source.encoded) {
        return fail(concat("writing this file as ", source.encoding, " would change bytes that no rule touched"));
    }
    Result<std::string> bytes = transcode(std::move(text), "UTF-8", source.encoding);
    return bytes ? bytes : fail(bytes.error().message);
}

/// Applies a Program's Changes to its text.
class Splicer {
    using Patch = Layout::Patch;

public:
    explicit Splicer(const Program& program)
        : program_(program), source_(program.source), layout_(program.source), copied_(program.source.comments.size()) {
        for (const auto& [node, syntax] : program.changes.stand_ins)
            stand_ins_.push_back({source_.ast[syntax].span, syntax, node});
        std::sort(stand_ins_.begin(), stand_ins_.end(),
                  [](const StandIn& a, const StandIn& b) { return outer_first(a.span, b.span); });
    }

    Result<std::string> run() && {
        std::vector<Patch> insertions = new_statements();
        std::vector<Patch> patches = removals();
        const Span whole{0, static_cast<std::uint32_t>(source_.text->size())};
        const std::ptrdiff_t removed = std::ssize(patches);
        for_each_stand_in(whole, [&](const StandIn& each) {
            const auto next = std::partition_point(patches.begin(), patches.begin() + removed,
                                                   [&](const Patch& gone) { return gone.span.end < each.span.end; });
            if (next == patches.begin() + removed || !next->span.contains(each.span))
                patches.push_back({each.span, text_of(each)});
        });
        for (std::size_t index = 0, count = patches.size(); index < count; ++index) {
            for_each_comment(patches[index].span, [&](std::size_t comment) {
                const Span span = source_.comments[comment];
                if (!copied_[comment]) patches.push_back(layout_.line_above(span.begin, span.in(*source_.text)));
            });
        }
        if (error_) return fail(*error_);

        patches.insert(patches.end(), insertions.begin(), insertions.end());
        // Patches at one place keep the order in which they were made.
        std::multimap<std::pair<std::uint32_t, std::uint32_t>, const Patch*> ordered;
        for (const Patch& patch : patches) ordered.emplace(std::pair{patch.span.begin, patch.span.end}, &patch);
        std::string text;
        std::uint32_t done = 0;
        for (const auto& [place, patch] : ordered) {
            (text += Span{done, std::max(done, patch->span.begin)}.in(*source_.text)) += patch->text;
            done = std::max(done, patch->span.end);
        }
        return text += Span{done, whole.end}.in(*source_.text);
    }

private:
    struct StandIn {
        Span span;
        AstId syntax;
        NodeId node;
    };

    static bool outer_first(Span a, Span b) { return a.begin != b.begin ? a.begin < b.begin : a.end > b.end; }

    std::vector<Patch> new_statements() {
        std::vector<std::pair<NodeId, Changes::Insertion>> added{program_.changes.insertions.begin(),
                                                                 program_.changes.insertions.end()};
        std::sort(added.begin(), added.end(),
                  [&](const auto& a, const auto& b) { return program_.before(a.first, b.first); });
        std::vector<Patch> patches;
        for (const auto& [node, where] : added) {
            const std::string text = text_of(node, {Precedence::none, true});
            patches.push_back(where.after ? layout_.insert_after(where.statement, text)
                                          : layout_.insert_before(where.statement, text));
        }
        return patches;
    }

    [[nodiscard]] std::vector<Patch> removals() const {
        std::vector<AstId> gone = program_.changes.removals;
        std::sort(gone.begin(), gone.end());
        gone.erase(std::unique(gone.begin(), gone.end()), gone.end());
        std::vector<Patch> patches;
        for (const AstId statement : gone) patches.push_back(layout_.remove(statement));
        return patches;
    }

    /// The outermost ones strictly within `span`, or that are all of the file.
    template <class Visit>
    void for_each_stand_in(Span span, Visit visit) {
        const bool is_file = span.end - span.begin == source_.text->size();
        auto next = std::partition_point(stand_ins_.begin(), stand_ins_.end(), [&](const StandIn& each) {
            return !is_file && !outer_first(span, each.span);
        });
        while (next != stand_ins_.end() && next->span.begin < span.end) {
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

    std::string_view copy(Span span) {
        for_each_comment(span, [&](std::size_t comment) { copied_[comment] = true; });
        return span.in(*source_.text);
    }

    /// An old expression is copied, with what changed inside it; a new one is spelled.
    std::string text_of(NodeId node, Slot slot) {
        const AstId syntax = program_.origins[node].syntax;
        if (syntax) {
            const Span span = source_.ast[syntax].span;
            std::string text;
            std::uint32_t done = span.begin;
            for_each_stand_in(span, [&](const StandIn& each) {
                (text += copy({std::exchange(done, each.span.end), each.span.begin})) += text_of(each);
            });
            return fitted(text += copy({done, span.end}), precedence_of(source_.ast, syntax), slot);
        }
        const auto operand = [&](std::size_t index) {
            return text_of(program_.source_of(node, index), slot_of(program_, node, index));
        };
        Result<std::string> text = is<Conditional>(program_, node) ? conditional(node) : spell(program_, node, operand);
        if (!text) error_ = text.error();
        // Its operands have each seen to their own line breaks.
        return fitted(text.value_or("None"), precedence_of(program_, node), {slot.loosest, true});
    }

    std::string conditional(NodeId node) {
        const auto arm = [&](BlockId block) { return program_.source_of(program_.last(block), 0); };
        const BlockId first = first_block(program_, node);
        const Slot tight{tighter(Precedence::conditional)};
        return concat(text_of(arm(first), tight), " if ", text_of(program_.source_of(node, 0), tight), " else ",
                      text_of(arm(next_block(program_, first)), {Precedence::conditional}));
    }

    std::string text_of(const StandIn& stand_in) {
        const Ast& ast = source_.ast;
        if (ast.kind(stand_in.syntax) == Syntax::AugAssign) {
            return concat(source_.text_of(ast.child(stand_in.syntax, 0)), " = ",
                          text_of(stand_in.node, {Precedence::lambda}));
        }
        const NodeId user = *program_.users(value_of(stand_in.node)).begin();
        std::size_t index = 0;
        while (program_.source_of(user, index) != stand_in.node) ++index;
        Slot slot = slot_of(program_, user, index);
        slot.loosest = std::min(slot.loosest, precedence_of(ast, stand_in.syntax));
        const bool parenthesised = ast[stand_in.syntax].has(AstNode::parenthesised);
        std::string text = text_of(stand_in.node, parenthesised ? Slot{Precedence::none, true} : slot);
        if (!parenthesised && is<Attribute>(program_, user) && is<Constant>(program_, stand_in.node))
            text = concat('(', text, ')');
        // `return-x*y` and `(a)*(b)if` are valid, but would run into a name.
        const std::string& all = *source_.text;
        const bool joins_left =
            stand_in.span.begin > 0 && is_name_byte(all[stand_in.span.begin - 1]) && all[stand_in.span.begin - 1] > 0;
        return concat(joins_left ? " " : "", text, is_name_byte(all[stand_in.span.end]) ? " " : "");
    }

    const Program& program_;
    const Source& source_;
    Layout layout_;
    std::vector<StandIn> stand_ins_;
    std::vector<bool> copied_;
    std::optional<Error> error_;
};

/// Gives the file back with only what changed respelled, and every comment kept.
struct SourceEmitter {
    static constexpr std::string_view name = "source";
    static constexpr bool keeps_untouched = true;

    Result<std::string> emit(const Program& program) const {
        const Source& source = program.source;
        if (program.changes.empty()) return source.encoding.empty() ? *source.text : source.encoded;
        GRAFT_LET(text, Splicer{program}.run());
        return encoded(source, std::move(text));
    }
};

}  // namespace graft::py
