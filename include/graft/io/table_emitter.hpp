#pragma once

#include <array>
#include <graft/io/description.hpp>
#include <graft/support/result.hpp>

namespace graft {

/// Rows of UTF-8 cells, which it lines up.
template <std::size_t Columns>
class Grid {
public:
    void add(const std::array<std::string_view, Columns>& row) {
        for (std::size_t column = 0; column < Columns; ++column) {
            const std::string_view text = row[column];
            const auto characters = std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; });
            const auto width = static_cast<std::uint32_t>(std::min(characters, widest));
            widths_[column] = std::max(widths_[column], width);
            cells_.push_back({static_cast<std::uint32_t>(text.size()), width});
            texts_ += text;
        }
    }

    [[nodiscard]] std::string aligned() const {
        std::string lines;
        const char* text = texts_.data();
        std::size_t gap = 0;
        for (std::size_t index = 0; index < cells_.size(); ++index) {
            const auto [size, width] = cells_[index];
            if (size > 0) lines.append(std::exchange(gap, 0), ' ').append(std::exchange(text, text + size), size);
            gap += 2 + widths_[index % Columns] - width;
            if (index % Columns != Columns - 1) continue;
            lines += '\n';
            gap = 0;
        }
        return lines;
    }

private:
    struct Cell {
        std::uint32_t size;
        std::uint32_t width;
    };

    /// A longer cell pushes only its own row out of line, which keeps the text linear.
    static constexpr std::ptrdiff_t widest = 32;

    std::string texts_;
    Buffer<Cell> cells_;
    std::array<std::uint32_t, Columns> widths_{};
};

/// A row for each node of any Tree, indented by its block. `Labels` says what a node is, beyond its kind.
template <class Labels = NoteLabels>
struct TableEmitter {
    static constexpr std::string_view name = "table";

    Labels labels{};

    template <Tree T>
    Result<std::string> emit(const T& tree) const {
        Numbering<T> numbers{tree};
        Grid<6> rows;
        rows.add({"node", "kind", "label", "operands", "users", "effects"});
        std::size_t depth = 0;
        const auto indented = [&](std::string_view text) {
            return concat(std::string(std::min(depth - 1, deepest) * 2, ' '), text);
        };
        const auto visit = [&](typename T::Node node) {
            std::string operands;
            for (std::size_t index = 0; index < tree.operand_count(node); ++index)
                append(operands, numbers.name(tree.operand(node, index)));
            rows.add({concat('%', numbers[node]), indented(info_of(tree, node).name), printable(labels(tree, node)),
                      operands, users(tree, node, numbers), effects(tree.effects(node))});
        };
        const auto enter = [&](typename T::Block block, std::size_t index) {
            ++depth;
            if (index > 0 || next_block(tree, block)) rows.add({"", indented(concat("block ", index, ':'))});
        };
        walk_blocks(tree, visit, enter, [&](typename T::Block /*block*/) { --depth; });
        return rows.aligned();
    }

private:
    /// Deeper blocks are indented no further, which keeps the text linear.
    static constexpr std::size_t deepest = 50;

    static void append(std::string& cell, std::string_view word) { (cell += cell.empty() ? "" : " ") += word; }

    template <Tree T>
    static std::string users(const T& tree, typename T::Node node, const Numbering<T>& numbers) {
        std::vector<std::size_t> all;
        for (std::size_t index = 0; index < tree.result_count(node); ++index) {
            for (const typename T::Node user : tree.users(tree.result(node, index))) all.push_back(numbers[user]);
        }
        std::sort(all.begin(), all.end());
        std::string cell;
        for (const std::size_t user : all) append(cell, concat('%', user));
        return cell;
    }

    static std::string effects(Effects all) {
        std::string cell;
        if (has(all, Effects::reads)) append(cell, "reads");
        if (has(all, Effects::writes)) append(cell, "writes");
        if (has(all, Effects::raises)) append(cell, "raises");
        if (has(all, Effects::aliases)) append(cell, "aliases");
        return cell;
    }
};

}  // namespace graft
