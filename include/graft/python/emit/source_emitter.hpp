#pragma once

#include <graft/python/emit/layout.hpp>
#include <graft/python/emit/respeller.hpp>
#include <graft/python/syntax/parse.hpp>

namespace graft::py {

/// A text in the file's own encoding.
inline Result<std::string> encoded(const Source& source, std::string text) {
    if (source.encoding.empty()) return text;
    if (transcode(*source.text, "UTF-8", source.encoding).value_or("") != source.encoded) {
        return fail(concat("writing this file as ", source.encoding, " would change bytes that no rule touched"));
    }
    Result<std::string> bytes = transcode(text, "UTF-8", source.encoding);
    if (bytes) return bytes;
    const std::uint32_t line = Lines{text}.locate(bytes.error().span.begin).line;
    return fail(concat("line ", line, " of the result has a character that ", source.encoding, " cannot hold"));
}

/// Applies a Program's Changes to its bytes.
class Splicer {
    using Patch = Layout::Patch;

public:
    explicit Splicer(const Program& program)
        : program_(program), source_(program.source), layout_(program.source), respeller_(program) {}

    Result<std::string> run() && {
        const std::vector<Patch> insertions = new_statements();
        std::vector<Patch> patches = removals();
        const std::ptrdiff_t removed = std::ssize(patches);
        respeller_.for_each_outermost([&](const Respeller::StandIn& each) {
            const auto next = std::partition_point(patches.begin(), patches.begin() + removed,
                                                   [&](const Patch& gone) { return gone.span.end < each.span.end; });
            if (next == patches.begin() + removed || !next->span.contains(each.span))
                patches.push_back({each.span, respeller_.text_of(each)});
        });
        for (std::size_t index = 0, count = patches.size(); index < count; ++index) {
            respeller_.for_each_lost_comment(patches[index].span,
                                             [&](Span comment) { patches.push_back(layout_.lift(comment)); });
        }
        if (respeller_.error) return fail(*respeller_.error);

        patches.insert(patches.end(), insertions.begin(), insertions.end());
        const bool may_pass_limit =
            std::any_of(patches.begin(), patches.end(), [&](const Patch& patch) { return is_long(patch); });
        GRAFT_LET(bytes, encoded(source_, Layout::apply(*source_.text, patches)));
        if (!may_pass_limit) return std::move(bytes);
        if (const Result<Source> again = parse(bytes); !again)
            return fail(concat("the rewritten file would not be valid Python: ", again.error().message));
        return std::move(bytes);
    }

private:
    /// Whether its line has room for more brackets than Python allows.
    [[nodiscard]] bool is_long(const Patch& patch) const {
        return layout_.line_size(patch.span.begin) + patch.text.size() > 2 * Lexer::max_brackets;
    }

    std::vector<Patch> new_statements() {
        std::vector<std::pair<NodeId, Changes::Insertion>> added{program_.changes.insertions.begin(),
                                                                 program_.changes.insertions.end()};
        std::sort(added.begin(), added.end(),
                  [&](const auto& a, const auto& b) { return program_.before(a.first, b.first); });
        std::vector<Patch> patches;
        for (const auto& [node, where] : added) {
            const std::string text = respeller_.statement(node);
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

    const Program& program_;
    const Source& source_;
    Layout layout_;
    Respeller respeller_;
};

/// Gives the file back with only what changed respelled, and every comment kept.
struct SourceEmitter {
    static constexpr std::string_view name = "source";
    static constexpr bool keeps_untouched = true;

    Result<std::string> emit(const Program& program) const {
        const Source& source = program.source;
        if (program.changes.empty()) return source.encoding.empty() ? *source.text : source.encoded;
        return Splicer{program}.run();
    }
};

}  // namespace graft::py
