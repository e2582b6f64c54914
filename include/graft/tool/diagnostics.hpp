#pragma once

#include <graft/tool/terminal.hpp>
#include <tuple>

namespace graft::tool {

/// A line of source with a caret under `from`, and a tail as far as `to`. A long line is cut to the part around it.
inline std::string excerpt(const Lines& lines, Position from, Position to, const Painter& paint) {
    constexpr std::uint32_t lead = 100;
    constexpr std::uint32_t width = 160;
    if (from.line == 0) return {};
    const std::uint32_t first = from.column > lead ? from.column - (lead / 2) : 1;
    std::string text = first > 1 ? "..." : "";
    const std::size_t indent = text.size() + std::max(from.column, 1U) - first;
    std::uint32_t column = 0;
    for (const char byte : lines.line(from.line)) {
        if ((byte & 0xC0) != 0x80 && ++column == first + width) {
            text += "...";
            break;
        }
        // A control character would move the caret, or command the terminal.
        if (column >= first) text += static_cast<unsigned char>(byte) < ' ' || byte == '\x7F' ? ' ' : byte;
    }
    const std::uint32_t end = to.line == from.line ? std::min(to.column, column + 1) : column + 1;
    const std::string mark = '^' + std::string(end > from.column ? end - from.column - 1 : 0, '~');
    const std::string number = std::to_string(from.line);
    const std::size_t margin = std::max<std::size_t>(number.size(), 5);
    return concat(std::string(margin - number.size(), ' '), number, " | ", text, '\n', std::string(margin, ' '), " | ",
                  std::string(indent, ' '), paint(Style::green, mark), '\n');
}

inline std::string excerpt(std::string_view bytes, const Error& error, const Painter& paint) {
    const bool is_text = bytes.find('\0') == std::string_view::npos;
    return is_text ? excerpt(Lines{bytes}, error.position, error.position, paint) : "";
}

/// Each refusal in the order of the file, with its line, and the line of what is in its way.
inline std::string explanations(const Outcome& file, const Lines* lines, const Painter& paint) {
    const auto remark = [&](Span span, Position position, const std::string& message) {
        if (lines == nullptr) return Error{message, span, position}.describe(shown(file.path)) + '\n';
        // An emitter's refusal may have a position alone.
        const Position from = position.line != 0 ? position : lines->locate(span.begin);
        const Position to = span != Span{} ? lines->locate(span.end) : from;
        return concat(paint(Style::bold, concat(shown(file.path), ':', from.line, ':', from.column, ':')), ' ', message,
                      '\n', excerpt(*lines, from, to, paint));
    };
    std::vector<Refusal> refusals = file.report.refusals;
    std::sort(refusals.begin(), refusals.end(), [](const Refusal& a, const Refusal& b) {
        return std::tie(a.position.line, a.span.begin, a.span.end, a.rule) <
               std::tie(b.position.line, b.span.begin, b.span.end, b.rule);
    });
    std::string text;
    for (const Refusal& each : refusals) {
        text += remark(each.span, each.position,
                       concat(paint(Style::yellow, each.rule), ": ", name_of(each.reason), ": ", each.message));
        if (lines == nullptr || each.obstacle == Span{} || each.obstacle == each.span) continue;
        text += remark(each.obstacle, {},
                       concat(paint(Style::cyan, "note"), ": ",
                              each.reason == Reason::shape ? "it differs here" : "this is in the way"));
    }
    return text;
}

}  // namespace graft::tool
