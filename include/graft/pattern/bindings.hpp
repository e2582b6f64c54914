#pragma once

#include <array>
#include <cstddef>
#include <graft/support/text.hpp>
#include <tuple>
#include <type_traits>

namespace graft {

/// A place where a pattern binds a name: to a node of kind K, or with `void` to any value.
template <FixedString Name, class K>
struct Binding {
    static constexpr std::string_view name = Name.view();
    using Kind = K;
};

/// All the bindings of a pattern. A name's slot in the matcher is where it first occurs.
template <class... Each>
struct Bindings {
    static constexpr std::size_t size = sizeof...(Each);

    static constexpr std::size_t find(std::string_view name, bool as_node) {
        std::size_t index = 0;
        (void)(((Each::name != name || (as_node && std::is_void_v<typename Each::Kind>)) && ++index) && ...);
        return index;
    }

    template <FixedString Name>
    static constexpr std::size_t slot = [] {
        static_assert(find(Name.view(), false) < size, "graft: this capture is not bound by the pattern");
        return find(Name.view(), false);
    }();

    template <FixedString Name>
    using KindOf = std::tuple_element_t<find(Name.view(), true), std::tuple<typename Each::Kind..., void>>;

    /// Whether every name that is bound here is in `Others` too.
    template <class Others>
    static constexpr bool within = ((Others::find(Each::name, false) < Others::size) && ...);

    template <class... More>
    constexpr Bindings<Each..., More...> operator+(Bindings<More...> /*more*/) const {
        return {};
    }
};

template <class... Patterns>
using BindingsOf = decltype((Bindings<>{} + ... + typename Patterns::Bound{}));

}  // namespace graft
