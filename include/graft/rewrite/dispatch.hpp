#pragma once

// Must try the rules that a plain loop over all of them, best first, could see succeed, and in the same order.
// Each outline of each rule is a row with one bit. For each place in an outline and each kind, a mask has the rows
// that allow this kind there, so a few ANDs leave only the rows that fit a node, however many rules there are.

#include <bit>
#include <cstdint>
#include <graft/rewrite/rule.hpp>
#include <span>

namespace graft {

/// The table's memory: arrays, for rules that are known at compile time, or vectors.
template <class D, class Rules, class Masks>
struct DispatchTable {
    struct Rows {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };
    static constexpr std::size_t kinds = D::size + 1;
    static constexpr std::size_t places = std::tuple_size_v<Outline> - 1;

    std::array<Rows, kinds> rows_of_kind{};
    Rules rule_of_row{};
    Masks masks{};

    static constexpr std::size_t mask_count(std::size_t rows) { return (rows + 63) / 64 * places * kinds; }
    static constexpr std::size_t mask_index(std::size_t word, std::size_t place, KindId kind) {
        return (((word * places) + place) * kinds) + kind;
    }

    static constexpr std::size_t row_count(std::span<const RuleInfo> rules) {
        std::size_t count = 0;
        for (const RuleInfo& rule : rules) {
            for (const Outline& outline : rule.outlines) count += outline[0] == any_kind ? kinds : 1;
        }
        return count;
    }

    /// `ranking` is scratch space with a place for each rule.
    constexpr void fill(std::span<const RuleInfo> rules, std::span<std::uint32_t> ranking) {
        for (std::uint32_t index = 0; index < ranking.size(); ++index) ranking[index] = index;
        std::sort(ranking.begin(), ranking.end(), [&](std::uint32_t a, std::uint32_t b) {
            if (rules[a].priority != rules[b].priority) return rules[a].priority > rules[b].priority;
            return rules[a].size != rules[b].size ? rules[a].size > rules[b].size : a < b;
        });
        std::array<std::uint32_t, kinds> next{};
        const auto for_each_row = [&](auto visit) {
            for (const std::uint32_t rule : ranking) {
                for (const Outline& outline : rules[rule].outlines) {
                    for (std::size_t kind = first_of(outline[0]); kind < kinds && kind <= outline[0]; ++kind)
                        visit(kind, rule, outline);
                }
            }
        };
        for_each_row([&](std::size_t kind, std::uint32_t /*rule*/, const Outline& /*outline*/) { ++next[kind]; });
        for (std::uint32_t kind = 0, row = 0; kind < kinds; ++kind) {
            rows_of_kind[kind] = {row, row + next[kind]};
            row += std::exchange(next[kind], row);
        }
        // Rows that allow any kind are gathered in the mask of the foreign kind, which no outline names, and spread
        // last.
        for_each_row([&](std::size_t kind, std::uint32_t rule, const Outline& outline) {
            set_row(next[kind]++, rule, outline);
        });
        for (std::size_t first = 0; first < masks.size(); first += kinds) {
            for (std::size_t kind = 0; kind < D::foreign; ++kind) masks[first + kind] |= masks[first + D::foreign];
        }
    }

private:
    static constexpr std::size_t first_of(KindId wanted) { return wanted == any_kind ? 0 : wanted; }

    constexpr void set_row(std::uint32_t row, std::uint32_t rule, const Outline& outline) {
        rule_of_row[row] = rule;
        for (std::size_t place = 0; place < places; ++place) {
            masks[mask_index(row / 64, place, std::min(outline[place + 1], D::foreign))] |= std::uint64_t{1}
                                                                                            << (row % 64);
        }
    }
};

/// The rules that the driver runs, however they are stored.
template <Tree T>
class Dispatch {
    using Node = typename T::Node;
    using D = typename T::Dialect;
    using Table = DispatchTable<D, std::span<const std::uint32_t>, std::span<const std::uint64_t>>;

public:
    using Stage = bool (*)(const void* rule, Attempt<T>&, Node root);

    template <class R>
    static bool stage_with(const void* rule, Attempt<T>& attempt, Node root) {
        return static_cast<const R*>(rule)->stage(attempt, root);
    }

    template <class Stored>
    Dispatch(const Stored& table, std::span<const RuleInfo> infos, const Stage* stages, const void* const* rules)
        : table_{{}, table.rule_of_row, table.masks}, infos_(infos), stages_(stages), rules_(rules) {
        for (std::size_t kind = 0; kind < Table::kinds; ++kind) {
            table_.rows_of_kind[kind] = {table.rows_of_kind[kind].begin, table.rows_of_kind[kind].end};
        }
    }

    [[nodiscard]] std::span<const RuleInfo> infos() const { return infos_; }
    bool stage(std::size_t rule, Attempt<T>& attempt, Node root) const {
        return stages_[rule](rules_[rule], attempt, root);
    }
    [[nodiscard]] bool has_rules(KindId kind) const {
        return table_.rows_of_kind[kind].begin != table_.rows_of_kind[kind].end;
    }

    /// Calls `try_rule(index)` for each rule that could match at `node`, until it returns true.
    /// With `near_misses`, for each that starts with its kind.
    template <class Try>
    bool any_rule(const T& tree, Node node, bool near_misses, Try try_rule) const {
        const auto [begin, end] = table_.rows_of_kind[tree.kind(node)];
        const bool worth_probing = end - begin > 4 && !near_misses;
        std::size_t tried = SIZE_MAX;
        const auto try_row = [&](std::size_t row) {
            const std::size_t rule = table_.rule_of_row[row];
            return std::exchange(tried, rule) != rule && try_rule(rule);
        };
        if (!worth_probing) {
            for (std::size_t row = begin; row < end; ++row) {
                if (try_row(row)) return true;
            }
            return false;
        }
        const auto found = probe(tree, node);
        for (std::size_t first = begin; first < end; first = (first | 63) + 1) {
            const std::size_t word = first / 64;
            std::uint64_t rows = ~std::uint64_t{0} << (first % 64);
            if (end / 64 == word) rows &= (std::uint64_t{1} << (end % 64)) - 1;
            for (std::size_t place = 0; place < Table::places; ++place) {
                rows &= table_.masks[Table::mask_index(word, place, found[place])];
            }
            for (; rows != 0; rows &= rows - 1) {
                if (try_row((word * 64) + std::countr_zero(rows))) return true;
            }
        }
        return false;
    }

private:
    static std::array<KindId, Table::places> probe(const T& tree, Node root) {
        const auto input = [&](Node node, std::size_t index) {
            return node && index < tree.operand_count(node) ? tree.producer(original(tree, tree.operand(node, index)))
                                                            : Node{};
        };
        const auto kind = [&](Node node) { return node ? tree.kind(node) : D::foreign; };
        const Node a = input(root, 0);
        const Node b = input(root, 1);
        return {kind(a), kind(b), kind(input(a, 0)), kind(input(a, 1)), kind(input(b, 0)), kind(input(b, 1))};
    }

    Table table_;
    std::span<const RuleInfo> infos_;
    const Stage* stages_;
    const void* const* rules_;
};

}  // namespace graft
