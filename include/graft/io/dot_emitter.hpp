#pragma once

#include <graft/io/description.hpp>
#include <graft/support/result.hpp>

namespace graft {

/// Any Tree for Graphviz: a box for each node, an arrow for each operand, and a frame around each block.
///
/// `Labels` says what a node is, beyond its kind. With `folds(tree, node)` it can leave out nodes whose users' labels
/// already tell of them; an arrow from such a node starts at its first operand, if it has one, unless
/// `ends_arrows(tree, node)` holds.
template <class Labels = NoteLabels>
struct DotEmitter {
    static constexpr std::string_view name = "dot";

    Labels labels{};

    template <Tree T>
    Result<std::string> emit(const T& tree) const {
        using Node = typename T::Node;
        Numbering<T> numbers{tree};
        std::string boxes;
        std::string arrows;
        std::size_t frames = 0;
        // The owner of the frame that was just opened. An arrow to a frame must aim at a box in it.
        Node unlinked{};
        const auto visit = [&](Node node) {
            if (is_folded(tree, node)) return;
            const std::string id = quoted(concat('%', numbers[node]));
            boxes += concat(id, " [label=", quoted(title(tree, node)),
                            has(tree.effects(node), Effects::writes) ? ", fillcolor=bisque" : "", "];\n");
            if (const Node owning = std::exchange(unlinked, {})) {
                arrows += concat(quoted(concat('%', numbers[owning])), " -> ", id, " [lhead=cluster_", frames - 1,
                                 ", style=dashed, color=gray, minlen=2];\n");
            }
            for (std::size_t index = 0; index < tree.operand_count(node); ++index)
                arrows += arrow(tree, node, index, numbers);
        };
        const auto is_framed = [&](typename T::Block block) {
            return owner(tree, block) || next_block(tree, tree.body());
        };
        const auto enter = [&](typename T::Block block, std::size_t index) {
            if (!is_framed(block)) return;
            const Node node = unlinked = owner(tree, block);
            const std::string part =
                index > 0 || next_block(tree, block) ? concat(node ? ", " : "", "block ", index) : "";
            boxes += concat("subgraph cluster_", frames++, " {\nlabel=", quoted((node ? title(tree, node) : "") + part),
                            ";\n");
        };
        walk_blocks(tree, visit, enter, [&](typename T::Block block) {
            boxes += is_framed(block) ? "}\n" : "";
            unlinked = {};
        });
        return concat("digraph tree {\n", style, boxes, arrows, "}\n");
    }

private:
    static constexpr std::string_view style =
        "graph [compound=true, fontname=Helvetica, labeljust=l, color=gray, ranksep=0.3];\n"
        "node [fontname=Helvetica, shape=box, style=\"rounded,filled\", fillcolor=white, height=0.3];\n"
        "edge [fontname=Helvetica, fontsize=10];\n";

    /// Graphviz reads escapes such as `\N`, and entities such as `&lt;`, even within quotes.
    static std::string quoted(std::string_view text) {
        std::string literal = "\"";
        for (const char c : text) {
            if (c == '"' || c == '\\') literal += '\\';
            literal += c;
            if (c == '&') literal += "amp;";
        }
        return literal + '"';
    }

    template <Tree T>
    std::string title(const T& tree, typename T::Node node) const {
        const std::string label = printable(labels(tree, node));
        return concat(info_of(tree, node).name, label.empty() ? "" : " ", label);
    }

    template <Tree T>
    bool is_folded(const T& tree, typename T::Node node) const {
        if constexpr (requires { labels.folds(tree, node); }) {
            return node && labels.folds(tree, node);
        } else {
            return false;
        }
    }

    template <Tree T>
    std::string arrow(const T& tree, typename T::Node user, std::size_t index, Numbering<T>& numbers) const {
        auto value = tree.operand(user, index);
        while (is_folded(tree, tree.producer(value))) {
            if (tree.operand_count(tree.producer(value)) == 0) return {};
            if constexpr (requires { labels.ends_arrows(tree, user); }) {
                if (labels.ends_arrows(tree, tree.producer(value))) return {};
            }
            value = tree.operand(tree.producer(value), 0);
        }
        const std::string source = numbers.name(value);
        const std::string_view node = first_part(source);
        const bool is_ordered = tree.operand_count(user) > 1 && !info_of(tree, user).merges;
        return concat(quoted(node), " -> ", quoted(concat('%', numbers[user])), " [",
                      is_ordered ? concat("label=\" ", index, "\" ") : "",
                      node != source ? concat("taillabel=", quoted(last_part(source))) : "", "];\n");
    }
};

}  // namespace graft
