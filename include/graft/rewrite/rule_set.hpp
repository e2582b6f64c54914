#pragma once

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <graft/rewrite/dispatch.hpp>

namespace graft {

/// For each rule, the operations that its every match contains. An adapter may skip code that has none of these sets.
using Demand = std::vector<Words>;

/// Rules whose dispatch table is made at compile time.
template <class... Rules>
struct RuleSet {
    boost::hana::basic_tuple<Rules...> each;

    /// Calls `use` with the Dispatch of these rules.
    template <Tree T, class Use>
    decltype(auto) dispatch(Use use) const {
        using D = typename T::Dialect;
        static constexpr std::array<typename Dispatch<T>::Stage, sizeof...(Rules)> stages{
            &Dispatch<T>::template stage_with<Rules>...};
        const auto addresses = boost::hana::unpack(
            each, [](const auto&... rule) { return std::array<const void*, sizeof...(Rules)>{&rule...}; });
        return use(Dispatch<T>{table<D>, infos<D>, stages.data(), addresses.data()});
    }

    [[nodiscard]] Demand demand() const {
        Demand all;
        boost::hana::unpack(each, [&](const auto&... rule) { (rule.pattern.needs(all.emplace_back()), ...); });
        return all;
    }

    template <class... More>
    constexpr RuleSet<Rules..., More...> operator+(const RuleSet<More...>& more) const {
        return boost::hana::unpack(each, [&](const auto&... mine) {
            return boost::hana::unpack(more.each, [&](const auto&... theirs) {
                return RuleSet<Rules..., More...>{boost::hana::basic_tuple<Rules..., More...>{mine..., theirs...}};
            });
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
    return {boost::hana::basic_tuple<Rules...>{each...}};
}

}  // namespace graft
