#pragma once

#include <graft/python/syntax/characters.hpp>
#include <graft/python/syntax/encoding.hpp>
#include <graft/python/syntax/source.hpp>
#include <tuple>

namespace graft::py {

/// Where statements lie in their lines, and how to put one in or take one out.
class Layout {
public:
    struct Patch {
        Span span;
        std::string text;
    };

    explicit Layout(const Source& source) : source_(source), text_(*source.text) {
        const std::size_t first = text_.find_first_of("\r\n");
        newline_ =
            first == std::string_view::npos ? "\n" : text_.substr(first, text_.substr(first, 2) == "\r\n" ? 2 : 1);
    }

    /// Patches at one place keep their order.
    static std::string apply(std::string_view text, std::span<const Patch> patches) {
        std::vector<std::tuple<std::uint32_t, std::uint32_t, std::size_t>> order;
        for (const Patch& patch : patches) order.emplace_back(patch.span.begin, patch.span.end, order.size());
        std::sort(order.begin(), order.end());
        std::string patched;
        std::uint32_t done = 0;
        for (const auto& [begin, end, index] : order) {
            (patched += Span{done, std::max(done, begin)}.in(text)) += patches[index].text;
            done = std::max(done, end);
        }
        return patched += text.substr(done);
    }

    [[nodiscard]] std::string_view newline() const { return newline_; }

    /// Of the logical line that holds `offset`, with the comments and the blank lines after it.
    [[nodiscard]] std::size_t line_size(std::uint32_t offset) const {
        const std::uint32_t* next = std::upper_bound(source_.line_starts.begin(), source_.line_starts.end(), offset);
        return (next != source_.line_starts.end() ? *next : text_.size()) -
               (next != source_.line_starts.begin() ? next[-1] : 0);
    }

    /// A line of its own, indented alike, above the logical line that holds `offset`.
    [[nodiscard]] Patch line_above(std::uint32_t offset, std::string_view text) const {
        const std::uint32_t start = line_start(offset);
        return {{margin(start), margin(start)}, concat(indentation(start), text, newline_)};
    }

    /// Puts a comment above its logical line, but not on the two lines where it would declare an encoding.
    [[nodiscard]] Patch lift(Span comment) const {
        Patch patch = line_above(comment.begin, comment.in(text_));
        if (line_start(comment.begin) == source_.line_starts[0] && !declared_encoding(comment.in(text_)).empty())
            patch.text.insert(0, concat(newline_, newline_));
        return patch;
    }

    [[nodiscard]] Patch insert_before(AstId statement, std::string_view text) const {
        const std::uint32_t begin = whole_span(source_.ast, statement).begin;
        return line_start(begin) == begin ? line_above(begin, text) : Patch{{begin, begin}, concat(text, "; ")};
    }

    [[nodiscard]] Patch insert_after(AstId statement, std::string_view text) const {
        const Span span = whole_span(source_.ast, statement);
        if (line_start(span.begin) != span.begin || at(skip_space(span.end)) == ';')
            return {{span.end, span.end}, concat("; ", text)};
        const auto end =
            static_cast<std::uint32_t>(std::min(text_.find_first_of("\r\n", skip_space(span.end)), text_.size()));
        return {{end, end}, concat(newline_, indentation(span.begin), text)};
    }

    /// For a simple statement that another follows in its suite. A comment after it stays where it is.
    [[nodiscard]] Patch remove(AstId statement) const {
        const Span span = whole_span(source_.ast, statement);
        std::uint32_t end = skip_space(span.end);
        if (at(end) == ';') end = skip_space(end + 1);
        if (!is_line_end(at(end)) || line_start(span.begin) != span.begin) return {{span.begin, end}, ""};
        return {{margin(span.begin), end + (text_.substr(end, 2) == "\r\n" ? 2 : 1)}, ""};
    }

private:
    [[nodiscard]] char at(std::uint32_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }

    [[nodiscard]] std::uint32_t line_start(std::uint32_t offset) const {
        return std::upper_bound(source_.line_starts.begin(), source_.line_starts.end(), offset)[-1];
    }
    /// Where the indentation before `offset` begins.
    [[nodiscard]] std::uint32_t margin(std::uint32_t offset) const {
        for (;;) {
            while (offset > 0 && (text_[offset - 1] == ' ' || text_[offset - 1] == '\t' || text_[offset - 1] == '\f'))
                --offset;
            // A backslash alone on the line above is part of the indentation.
            std::string_view above = text_.substr(0, offset);
            above.remove_suffix(above.ends_with("\r\n") ? 2 : std::min<std::size_t>(offset, 1));
            if (!above.ends_with('\\')) return offset;
            above.remove_suffix(1);
            const std::size_t before = above.find_last_not_of(" \t\f");
            if (before == std::string_view::npos || !is_line_end(above[before])) return offset;
            offset = static_cast<std::uint32_t>(above.size());
        }
    }
    [[nodiscard]] std::string_view indentation(std::uint32_t start) const {
        return Span{margin(start), start}.in(text_);
    }

    [[nodiscard]] std::uint32_t skip_space(std::uint32_t offset) const {
        while (at(offset) == ' ' || at(offset) == '\t' || at(offset) == '\f' || at(offset) == '\\') {
            offset += at(offset) != '\\' ? 1 : (text_.substr(offset + 1, 2) == "\r\n" ? 3 : 2);
        }
        return offset;
    }

    const Source& source_;
    std::string_view text_;
    std::string_view newline_;
};

}  // namespace graft::py
