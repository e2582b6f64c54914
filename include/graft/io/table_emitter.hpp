#pragma once

#include <array>
#include <graft/io/description.hpp>
#include <graft/support/result.hpp>

namespace graft {

/// A row for each node of any Tree, indented by its block. `Labels` says what a node is, beyond its kind.
template <class Labels = NoteLabels>
struct TableEmitter {
    static constexpr std::string_view name = "table";

    Labels labels{};

    template <Tree T>
    Result<std::string> emit(const T& tree) const {
        Numbering<T> numbers{tree};
        std::vector<Row> rows{{"node", "kind", "label", "operands", "users", "effects"}};
        std::size_t depth = 0;
        const auto indented = [&](std::string_view text) {
            return concat(std::string(std::min(depth - 1, deepest) * 2, ' '), text);
        };
        const auto visit = [&](typename T::Node node) {
            std::string operands;
            for (std::size_t index = 0; index < tree.operand_count(node); ++index)
                append(operands, numbers.name(tree.operand(node, index)));
            rows.push_back({concat('%', numbers[node]), indented(info_of(tree, node).name),
                            printable(labels(tree, node)), std::move(operands), users(tree, node, numbers),
                            effects(tree.effects(node))});
        };
        const auto enter = [&](typename T::Block block, std::size_t index) {
            ++depth;
            if (index > 0 || next_block(tree, block)) rows.push_back({"", indented(concat("block ", index, ':'))});
        };
        walk_blocks(tree, visit, enter, [&](typename T::Block /*block*/) { --depth; });
        return aligned(rows);
    }

private:
    using Row = std::array<std::string, 6>;

    /// These keep the text linear in the size of the tree: a longer cell pushes only its own row out of line.
    static constexpr std::size_t widest = 32;
    static constexpr std::size_t deepest = 50;

    static void append(std::string& cell, std::string_view word) { cell += concat(cell.empty() ? "" : " ", word); }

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

    static std::string aligned(const std::vector<Row>& rows) {
        std::array<std::size_t, std::tuple_size_v<Row>> widths{};
        for (const Row& row : rows) {
            for (std::size_t column = 0; column < row.size(); ++column)
                widths[column] = std::max(widths[column], std::min(row[column].size(), widest));
        }
        std::string text;
        for (const Row& row : rows) {
            for (std::size_t column = 0; column < row.size(); ++column)
                (text += row[column]).append(2 + widths[column] - std::min(widths[column], row[column].size()), ' ');
            text.erase(text.find_last_not_of(' ') + 1) += '\n';
        }
        return text;
    }
};

}  // namespace graft
