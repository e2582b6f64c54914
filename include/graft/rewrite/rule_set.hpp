#pragma once

#include <graft/rewrite/dispatch.hpp>

namespace graft {

/// Sets of operations, such that any match of any rule has all of some set. An adapter may skip code that has none.
using Demand = std::vector<Words>;

inline void add_to(Demand& demand, const Needs& rule) {
    demand.insert(demand.end(), rule.sets().begin(), rule.sets().end());
}

namespace detail {
template <std::size_t Index, class R>
struct Held {
    R rule;
};

// A tuple finds each element by deduction among all of them, which for hundreds of rules takes seconds to compile.
template <class Indices, class... Rules>
struct RuleStore;
template <std::size_t... Index, class... Rules>
struct RuleStore<std::index_sequence<Index...>, Rules...> : Held<Index, Rules>... {
    /// Calls `use` with all the rules.
    template <class Use>
    constexpr decltype(auto) apply(Use use) const {
        return use(static_cast<const Held<Index, Rules>&>(*this).rule...);
    }
    [[nodiscard]] std::array<const void*, sizeof...(Rules)> addresses() const {
        return {&static_cast<const Held<Index, Rules>&>(*this).rule...};
    }
};
}  // namespace detail

/// Rules whose dispatch table is made at compile time.
template <class... Rules>
struct RuleSet : detail::RuleStore<std::index_sequence_for<Rules...>, Rules...> {
    /// Calls `use` with the Dispatch of these rules.
    template <Tree T, class Use>
    decltype(auto) dispatch(Use use) const {
        using D = typename T::Dialect;
        static constexpr std::array<typename Dispatch<T>::Stage, sizeof...(Rules)> stages{
            &Dispatch<T>::template stage_with<Rules>...};
        return use(Dispatch<T>{table<D>, infos<D>, stages.data(), this->addresses().data()});
    }

    [[nodiscard]] Demand demand() const {
        Demand all;
        this->apply([&](const auto&... rule) { (add_to(all, needs_of(rule.pattern)), ...); });
        return all;
    }

    template <class... More>
    constexpr RuleSet<Rules..., More...> operator+(const RuleSet<More...>& more) const {
        return this->apply([&](const Rules&... mine) {
            return more.apply(
                [&](const More&... theirs) { return RuleSet<Rules..., More...>{{{mine}..., {theirs}...}}; });
        });
    }

private:
    static constexpr bool names_differ = [] {
        std::array<std::string_view, sizeof...(Rules)> names{Rules::name...};
        std::sort(names.begin(), names.end());
        return std::adjacent_find(names.begin(), names.end()) == names.end();
    }();
    static_assert(names_differ, "graft: two rules have the same name");

    template <class D>
    static constexpr std::array<RuleInfo, sizeof...(Rules)> infos{Rules::template info<D>()...};

    template <class D>
    static constexpr auto table = [] {
        using Sizes = DispatchTable<D, int, int>;
        constexpr std::size_t rows = Sizes::row_count(infos<D>);
        DispatchTable<D, std::array<std::uint32_t, rows>, std::array<std::uint64_t, Sizes::mask_count(rows)>> made;
        std::array<std::uint32_t, sizeof...(Rules)> ranking{};
        made.fill(infos<D>, ranking);
        return made;
    }();
};

template <class... Rules>
constexpr RuleSet<Rules...> rules(const Rules&... each) {
    return {{{each}...}};
}

}  // namespace graft
