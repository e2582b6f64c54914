#pragma once

#include <array>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/equal.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/index_if.hpp>
#include <boost/hana/optional.hpp>
#include <boost/hana/type.hpp>
#include <cstdint>
#include <graft/tree/kind.hpp>
#include <type_traits>

namespace graft {

/// A kind's place in its dialect.
using KindId = std::uint16_t;

/// The closed set of kinds that a tree may hold.
template <NodeKind... Each>
struct Dialect {
    /// Itself, also for a struct that derives from it so that it can be declared ahead.
    using Kinds = Dialect;
    static constexpr auto kinds = boost::hana::make_basic_tuple(boost::hana::type_c<Each>...);
    static constexpr KindId size = sizeof...(Each);
    /// The kind of a node that the dialect does not describe, as another compiler's IR has.
    static constexpr KindId foreign = size;

    template <class K>
    static constexpr bool contains = (std::is_same_v<K, Each> || ...);

    template <class K>
    static constexpr KindId id = [] {
        static_assert(contains<K>, "graft: this kind is not in the tree's dialect");
        return static_cast<KindId>(
            boost::hana::index_if(kinds, boost::hana::equal.to(boost::hana::type_c<K>)).value_or(foreign));
    }();

    static constexpr std::array<KindInfo, size + 1> infos{
        kind_info<Each>..., KindInfo{.name = "foreign", .operands = variadic, .results = variadic}};

    static constexpr bool may_write = ((HasOwnEffects<Each> || has(kind_info<Each>.effects, Effects::writes)) || ...);
    static constexpr bool has_blocks = (kind_info<Each>.owns_blocks || ...);
    static constexpr bool has_sealed_blocks = (kind_info<Each>.sealed || ...);
    static constexpr bool has_subtrees = (HasSubtree<Each> || ...);
    static constexpr bool has_copies = (kind_info<Each>.transparent || ...);
    static constexpr bool has_merges = (kind_info<Each>.merges || ...);
    static constexpr bool has_many_results = ((kind_info<Each>.results > 1) || ...);

    /// Calls `visitor(std::type_identity<K>)` for the kind with this id.
    template <class Visitor>
    static constexpr void visit(KindId kind, Visitor visitor) {
        KindId index = 0;
        boost::hana::for_each(kinds, [&](auto type) {
            if (index++ == kind) visitor(std::type_identity<typename decltype(type)::type>{});
        });
    }
};

}  // namespace graft
