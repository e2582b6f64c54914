#pragma once

#include <concepts>
#include <type_traits>

namespace graft {

template <class Signature>
class FunctionRef;

/// A view of a callable that outlives it.
template <class R, class... Arguments>
class FunctionRef<R(Arguments...)> {
public:
    template <class F>
        requires(!std::same_as<F, FunctionRef> && std::invocable<const F&, Arguments...>)
    FunctionRef(const F& callable)
        : object_(&callable), call_([](const void* object, Arguments... arguments) -> R {
              return (*static_cast<const F*>(object))(arguments...);
          }) {}

    R operator()(Arguments... arguments) const { return call_(object_, arguments...); }

private:
    const void* object_;
    R (*call_)(const void*, Arguments...);
};

}  // namespace graft
