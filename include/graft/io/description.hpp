#pragma once

// What the table and the picture of a tree say of each node.

#include <graft/support/flat_map.hpp>
#include <graft/support/text.hpp>
#include <graft/tree/queries.hpp>
#include <string>

namespace graft {

/// The default policy: a node's name, if its tree keeps notes. A dialect with fields worth showing brings its own.
struct NoteLabels {
    template <class T>
    std::string operator()(const T& tree, typename T::Node node) const {
        if constexpr (requires { tree.note(node).name; }) {
            return tree.note(node).name;
        } else {
            return {};
        }
    }
};

/// The length of the UTF-8 character that starts `text`; 0 if it is malformed, or a control character.
inline std::size_t printable_length(std::string_view text) {
    const auto first = static_cast<unsigned char>(text[0]);
    if (first < 0x80) return first >= 0x20 && first != 0x7F ? 1 : 0;
    const std::size_t length = first >= 0xF0 ? 4 : (first >= 0xE0 ? 3 : 2);
    if (first < 0xC0 || first > 0xF4 || text.size() < length) return 0;
    std::uint32_t code = first & (0x7FU >> length);
    for (const unsigned char byte : text.substr(1, length - 1)) {
        if ((byte & 0xC0) != 0x80) return 0;
        code = (code << 6) | (byte & 0x3FU);
    }
    const std::uint32_t least = length == 2 ? 0xA0 : (length == 3 ? 0x800 : 0x10000);
    const bool ends_line = code == 0x2028 || code == 0x2029;
    const bool is_no_character = (code >= 0xD800 && code <= 0xDFFF) || (code | 1U) == 0xFFFF || code > 0x10FFFF;
    return code < least || ends_line || is_no_character ? 0 : length;
}

/// One line of UTF-8, of at most about `width` bytes. What is not printable is written as escapes.
inline std::string printable(std::string_view text, std::size_t width = 60) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string line;
    while (!text.empty() && line.size() < width) {
        const std::size_t length = printable_length(text);
        const auto byte = static_cast<unsigned char>(text[0]);
        if (length == 0) line += byte == '\n' ? "\\n" : concat("\\x", digits[byte / 16], digits[byte % 16]);
        line.append(text.data(), length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text.empty() ? line : line + "...";
}

/// Numbers nodes in program order, so that equal trees print alike whatever edits made them.
template <Tree T>
class Numbering {
public:
    explicit Numbering(const T& tree) : tree_(tree) {
        std::size_t count = 0;
        for (const auto node : all_nodes(tree)) nodes_.at(node) = ++count;
    }

    [[nodiscard]] std::size_t operator[](typename T::Node node) const { return nodes_[node] - 1; }

    /// `%3`; `%3.1` for a further result; `%in0` for a value that no node of the tree gives.
    std::string name(typename T::Value value) {
        const auto node = tree_.producer(value);
        if (!node || nodes_[node] == 0) {
            if (inputs_[value] == 0) inputs_.at(value) = ++input_count_;
            return concat("%in", inputs_[value] - 1);
        }
        std::size_t index = 0;
        while (index < tree_.result_count(node) && tree_.result(node, index) != value) ++index;
        return index == 0 ? concat('%', (*this)[node]) : concat('%', (*this)[node], '.', index);
    }

private:
    const T& tree_;
    /// Counted from 1.
    FlatMap<typename T::Node, std::size_t> nodes_;
    FlatMap<typename T::Value, std::size_t> inputs_;
    std::size_t input_count_ = 0;
};

/// Calls `visit(node)` in program order, and `enter(block, index)` and `leave(block)` around the nodes of each block,
/// empty ones too. `index` counts the blocks of one owner.
template <Tree T, class Visit, class Enter, class Leave>
void walk_blocks(const T& tree, Visit visit, Enter enter, Leave leave) {
    struct Level {
        typename T::Block block;
        typename T::Node next;
        std::size_t index;
    };
    std::vector<Level> levels;
    const auto open = [&](typename T::Block block, std::size_t index) {
        if (!block) return;
        enter(block, index);
        levels.push_back({block, tree.first(block), index});
    };
    for (open(tree.body(), 0); !levels.empty();) {
        const Level level = levels.back();
        if (level.next) {
            levels.back().next = tree.next(level.next);
            visit(level.next);
            open(first_block(tree, level.next), 0);
        } else {
            levels.pop_back();
            leave(level.block);
            open(next_block(tree, level.block), level.index + 1);
        }
    }
}

}  // namespace graft
