// The file of 200 rules whose compile time is measured.

#include "graft_rules.hpp"
#include "workload.hpp"

namespace nn {
namespace {

template <workload::Code Code>
constexpr auto node(auto first, auto second) {
    using K = typename std::remove_cvref_t<decltype(boost::hana::at_c<Code>(Nn::kinds))>::type;
    if constexpr (workload::arity[Code] == 1) {
        return op<K>(first);
    } else {
        return op<K>(first, second);
    }
}

template <std::size_t Index>
constexpr auto decoy() {
    constexpr workload::Decoy kinds = workload::decoys[Index];
    constexpr FixedString<4> name{{'0' + (Index / 100), '0' + (Index / 10 % 10), '0' + (Index % 10), 0}};
    return rule<name>(node<kinds.root>(node<kinds.middle>(node<kinds.leaf>(x, a), b), c)).to(op<Silu>(x));
}

template <std::size_t... Index>
constexpr auto with_decoys(std::index_sequence<Index...> /*indices*/) {
    return six.apply([](const auto&... real) { return rules(real..., decoy<Index>()...); });
}

}  // namespace

Result<Report> rewrite_with_decoys(SymbolTree<Nn>& tree) {
    static constexpr auto all = with_decoys(std::make_index_sequence<workload::decoys.size()>{});
    return rewrite(tree, all);
}

}  // namespace nn
