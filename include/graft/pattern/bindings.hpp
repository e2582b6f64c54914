#pragma once

#include <cstddef>
#include <cstdint>
#include <graft/support/text.hpp>
#include <tuple>
#include <type_traits>

namespace graft {

/// What a name can be bound to, other than a node of one kind or, with `void`, a value.
struct AnyNode {};
struct NodeList {};
struct ValueList {};

/// A place where a pattern binds a name. It is not `Sure` under an alternative that can do without it.
template <FixedString Name, class K, bool Sure = true>
struct Binding {
    static constexpr std::string_view name = Name.view();
    static constexpr bool sure = Sure;
    using Kind = K;
    template <bool Still>
    using SureIf = Binding<Name, K, Sure && Still>;
};

/// All the bindings of a pattern.
template <class... Each>
struct Bindings {
    static constexpr std::size_t size = sizeof...(Each);

    static constexpr std::size_t find([[maybe_unused]] std::string_view name, [[maybe_unused]] bool typed) {
        std::size_t index = 0;
        (void)(((Each::name != name || (typed && std::is_void_v<typename Each::Kind>)) && ++index) && ...);
        return index;
    }
    static constexpr bool is_sure([[maybe_unused]] std::string_view name) {
        return ((Each::name == name && Each::sure) || ...);
    }

    /// How many different names the first `count` bindings have.
    static constexpr std::size_t distinct([[maybe_unused]] std::size_t count = size) {
        [[maybe_unused]] std::size_t index = 0;
        std::size_t found = 0;
        ((found += index < count && find(Each::name, false) == index ? 1 : 0, ++index), ...);
        return found;
    }

    /// Its place in the matcher.
    template <FixedString Name>
    static constexpr std::size_t slot = [] {
        static_assert(find(Name.view(), false) < size, "graft: this capture is not bound by the pattern");
        return distinct(find(Name.view(), false));
    }();

    template <FixedString Name>
    using KindOf = std::tuple_element_t<find(Name.view(), true), std::tuple<typename Each::Kind..., void>>;

    /// Whether every name here is in `Others` too, and whether it is sure to be bound there.
    template <class Others>
    static constexpr bool within = ((Others::find(Each::name, false) < Others::size) && ...);
    template <class Others>
    static constexpr bool surely_within = (Others::is_sure(Each::name) && ...);

    /// Whether every name that stands for a value, or for several, is in `Others` too.
    template <class Others>
    static constexpr bool inputs_within =
        ((!(std::is_void_v<typename Each::Kind> || std::is_same_v<typename Each::Kind, ValueList>) ||
          Others::find(Each::name, false) < Others::size) &&
         ...);

    /// A bit for the slot of each name here, in a pattern that binds `All`; or only for the values that are sure.
    template <class All>
    static constexpr std::uint64_t slots_in([[maybe_unused]] bool sure_values) {
        return (std::uint64_t{0} | ... |
                (std::uint64_t{!sure_values || (Each::sure && All::find(Each::name, true) == All::size)}
                 << All::distinct(All::find(Each::name, false))));
    }

    template <class... Alternatives>
    static constexpr bool is_sure_in([[maybe_unused]] std::string_view name) {
        return (Alternatives::is_sure(name) && ...);
    }
    /// The same, but sure only of what each of the alternatives is sure of.
    template <class... Alternatives>
    using Among = Bindings<typename Each::template SureIf<is_sure_in<Alternatives...>(Each::name)>...>;

    template <class... More>
    constexpr Bindings<Each..., More...> operator+(Bindings<More...> /*more*/) const {
        return {};
    }
};

template <class... Patterns>
using BindingsOf = decltype((Bindings<>{} + ... + typename Patterns::Bound{}));

}  // namespace graft
