#pragma once

#include <graft/rewrite/rule_set.hpp>
#include <graft/support/result.hpp>
#include <memory>

namespace graft {

/// Rules that are chosen at run time, as a tool's are.
template <Tree T>
class Rulebook {
    using D = typename T::Dialect;

public:
    struct Entry {
        RuleInfo info;
        Needs needs;
        std::string_view assumptions;
        typename Dispatch<T>::Stage stage;
        /// Owns the rule, and any text that the other members view.
        std::shared_ptr<const void> rule;
    };

    Rulebook() : Rulebook(std::vector<Entry>{}) {}
    explicit Rulebook(std::vector<Entry> entries) : pages_(std::make_shared<const Pages>(std::move(entries))) {}
    // Copies share the rules. A move copies too, so a book is never left without them.
    Rulebook(const Rulebook&) = default;
    Rulebook& operator=(const Rulebook&) = default;
    ~Rulebook() = default;
    template <class... Rules>
    Rulebook(const RuleSet<Rules...>& set)
        : Rulebook(set.apply([](const auto&... rule) { return std::vector<Entry>{entry_of(rule)...}; })) {}

    [[nodiscard]] std::span<const Entry> entries() const { return pages_->entries; }
    [[nodiscard]] const Demand& demand() const { return pages_->demand; }

    /// The rules with these names. The name `torch` stands for all that are called `torch.something`.
    Result<Rulebook> select(std::span<const std::string> names) const {
        for (const std::string& name : names) {
            const auto is_named = [&](const Entry& entry) { return is_under(entry.info.name, name); };
            if (std::none_of(entries().begin(), entries().end(), is_named)) return unknown(name);
        }
        std::vector<Entry> chosen;
        for (const Entry& entry : entries()) {
            const auto names_it = [&](const std::string& name) { return is_under(entry.info.name, name); };
            if (std::any_of(names.begin(), names.end(), names_it)) chosen.push_back(entry);
        }
        return Rulebook{std::move(chosen)};
    }

    template <std::same_as<T>, class Use>
    decltype(auto) dispatch(Use use) const {
        return use(Dispatch<T>{pages_->table, pages_->infos, pages_->stages.data(), pages_->addresses.data()});
    }

private:
    struct Pages {
        std::vector<Entry> entries;
        Demand demand;
        std::vector<RuleInfo> infos;
        std::vector<typename Dispatch<T>::Stage> stages;
        std::vector<const void*> addresses;
        DispatchTable<D, std::vector<std::uint32_t>, std::vector<std::uint64_t>> table;

        explicit Pages(std::vector<Entry> given) : entries(std::move(given)) {
            for (const Entry& entry : entries) {
                add_to(demand, entry.needs);
                infos.push_back(entry.info);
                stages.push_back(entry.stage);
                addresses.push_back(entry.rule.get());
            }
            table.rule_of_row.resize(table.row_count(infos));
            table.masks.resize(table.mask_count(table.rule_of_row.size()));
            std::vector<std::uint32_t> ranking(infos.size());
            table.fill(infos, ranking);
        }
    };

    [[nodiscard]] tl::unexpected<Error> unknown(std::string_view name) const {
        std::string meant;
        for (const Entry& entry : entries()) {
            if (last_part(entry.info.name) == name)
                meant += concat(meant.empty() ? "" : " or ", "'", entry.info.name, "'");
        }
        return fail(
            concat("no rule or pack is called '", name, "'", meant.empty() ? "" : concat(" (there is ", meant, ")")));
    }

    template <class R>
    static Entry entry_of(const R& rule) {
        return {R::template info<D>(), needs_of(rule.pattern), rule.settings.assumptions,
                &Dispatch<T>::template stage_with<R>, std::make_shared<R>(rule)};
    }

    std::shared_ptr<const Pages> pages_;
};

}  // namespace graft
