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
        Words needs;
        std::string_view assumptions;
        typename Dispatch<T>::Stage stage;
        /// Owns the rule, and any text that the other members view.
        std::shared_ptr<const void> rule;
    };

    Rulebook() = default;
    explicit Rulebook(std::vector<Entry> entries) : entries_(std::move(entries)) {
        for (const Entry& entry : entries_) {
            infos_.push_back(entry.info);
            stages_.push_back(entry.stage);
            addresses_.push_back(entry.rule.get());
        }
        table_.rule_of_row.resize(table_.row_count(infos_));
        table_.masks.resize(table_.mask_count(table_.rule_of_row.size()));
        std::vector<std::uint32_t> ranking(infos_.size());
        table_.fill(infos_, ranking);
    }
    template <class... Rules>
    Rulebook(const RuleSet<Rules...>& set)
        : Rulebook(set.apply([](const auto&... rule) { return std::vector<Entry>{entry_of(rule)...}; })) {}

    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

    /// The rules with these names. The name `torch` stands for all that are called `torch.something`.
    Result<Rulebook> select(std::span<const std::string> names) const {
        for (const std::string& name : names) {
            const auto is_named = [&](const Entry& entry) { return is_under(entry.info.name, name); };
            if (std::none_of(entries_.begin(), entries_.end(), is_named))
                return fail(concat("no rule or pack is called '", name, "'"));
        }
        std::vector<Entry> chosen;
        for (const Entry& entry : entries_) {
            const auto names_it = [&](const std::string& name) { return is_under(entry.info.name, name); };
            if (std::any_of(names.begin(), names.end(), names_it)) chosen.push_back(entry);
        }
        return Rulebook{std::move(chosen)};
    }

    template <std::same_as<T>, class Use>
    decltype(auto) dispatch(Use use) const {
        return use(Dispatch<T>{table_, infos_, stages_.data(), addresses_.data()});
    }

    [[nodiscard]] Demand demand() const {
        Demand all;
        for (const Entry& entry : entries_) all.push_back(entry.needs);
        return all;
    }

private:
    template <class R>
    static Entry entry_of(const R& rule) {
        Entry entry{R::template info<D>(),
                    {},
                    rule.settings.assumptions,
                    &Dispatch<T>::template stage_with<R>,
                    std::make_shared<R>(rule)};
        rule.pattern.needs(entry.needs);
        return entry;
    }

    std::vector<Entry> entries_;
    std::vector<RuleInfo> infos_;
    std::vector<typename Dispatch<T>::Stage> stages_;
    std::vector<const void*> addresses_;
    DispatchTable<D, std::vector<std::uint32_t>, std::vector<std::uint64_t>> table_;
};

}  // namespace graft
