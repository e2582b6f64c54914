#pragma once

// The rules that every framework has. A framework `F` gives the name of its `pack`, the module of its `functions`, and
// for each rule the fused form, in terms of the captures `x` and `eps`.

#include <graft/pattern/either.hpp>
#include <graft/python/python.hpp>
#include <graft/python/words/arithmetic.hpp>
#include <graft/python/words/branch.hpp>
#include <graft/python/words/fusing.hpp>

namespace graft::formulas {

using namespace py::words;
using captures::x;
inline constexpr Capture<"eps"> eps;

template <FixedString Module, FixedString Name>
inline constexpr auto dotted = [] {
    char text[sizeof Module.characters + sizeof Name.characters]{};
    *std::copy(Module.view().begin(), Module.view().end(), text) = '.';
    std::copy(Name.view().begin(), Name.view().end(), text + sizeof Module.characters);
    return FixedString{text};
}();

template <class F, FixedString Name, class... Inputs>
constexpr auto apply(Inputs... inputs) {
    return call<dotted<F::functions, Name>>(inputs...);
}

/// Takes a constant that is cut to six digits.
inline constexpr double tolerance = 5e-6;
inline constexpr double root_of_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
inline constexpr double cubic = 0.044715;

inline constexpr auto one_plus = [](auto term) { return sum(near(1), term); };

template <class F>
inline constexpr auto gated = x * apply<F, "sigmoid">(tensor(x));

/// `x *= sigmoid(x)` on a value that others may see still changes it, if the framework can do that.
template <class F>
struct Silu {
    template <class M>
    Draft<ValueId> operator()(const M& match, Edit<py::Module>& edit) const {
        const py::Module& module = edit.tree();
        const auto changes_input = [&](NodeId node) { return py::changes_input(edit, node); };
        if (std::none_of(edit.removed.begin(), edit.removed.end(), changes_input)) return F::silu.build(match, edit);
        if constexpr (requires { F::silu_in_place; }) {
            if (std::count_if(edit.removed.begin(), edit.removed.end(), changes_input) == 1 &&
                changes_input(edit.root()) && module.same_value(py::subject_of(module, edit.root()), match[x]))
                return F::silu_in_place.build(match, edit);
        }
        return edit.decline(py::visible_change);
    }
};

template <class F>
inline constexpr auto silu = rule<dotted<F::pack, "silu">>(gated<F>)
                                 .to(unless_fallback<dotted<F::fused, "silu">>(Silu<F>{}))
                                 .taking_effects()
                                 .assuming("equal within rounding; x is a floating-point tensor");

template <class F>
inline constexpr auto gelu =
    rule<dotted<F::pack, "gelu">>(
        product(near(0.5), one_plus(apply<F, "erf">(product(near(1 / std::numbers::sqrt2, tolerance), tensor(x)))), x))
        .to(unless_fallback<dotted<F::fused, "gelu">>(call<dotted<F::fused, "gelu">>(x)))
        .assuming("equal within rounding; x is a floating-point tensor");

/// `sqrt(2 / pi) * (x + 0.044715 * x**3)`, with or without either factor taken out.
inline constexpr auto tanh_argument = [] {
    constexpr auto scale = near(root_of_two_over_pi, tolerance);
    constexpr auto both = near(root_of_two_over_pi * cubic, tolerance);
    constexpr auto inner = near(cubic, tolerance);
    return either(
        product(scale, sum(near(0), product(inner, x, x, x), x)), product(scale, one_plus(product(inner, x, x)), x),
        product(near(1), sum(scale, product(both, x, x)), x), sum(near(0), product(both, x, x, x), product(scale, x)));
}();

template <class F>
inline constexpr auto gelu_tanh =
    rule<dotted<F::pack, "gelu_tanh">>(product(near(0.5), one_plus(apply<F, "tanh">(tanh_argument)), tensor(x)))
        .to(unless_fallback<dotted<F::fused, "gelu">>(call<dotted<F::fused, "gelu">>(x, kw<"approximate">("tanh"))))
        .assuming("equal within rounding; x is a floating-point tensor");

inline constexpr auto last_axis = either(word(-1), tuple(-1), op<py::List>(word(-1)));

template <class F>
constexpr auto last_mean(auto value) {
    return apply<F, "mean">(value, shared<last_axis>, true);
}

template <const auto& Variance>
inline constexpr auto with_eps = (shared<Variance> + number(eps)).either_order();

/// `value / sqrt(Variance + eps)`.
template <class F, const auto& Variance>
constexpr auto normalised(auto value) {
    constexpr auto shifted = shared<with_eps<Variance>>;
    const auto root = either(apply<F, "sqrt">(shifted), call<"**">(shifted, near(0.5)));
    return either(either(apply<F, "rsqrt">(shifted), call<"**">(shifted, near(-0.5)), near(1) / root) * value,
                  value / root);
}

template <class F>
inline constexpr auto mean_square = last_mean<F>(product(near(1), x, x));

// A weight or a cast that follows stays outside: inside the fused call it would round differently.
template <class F>
inline constexpr auto rms_norm = rule<dotted<F::pack, "rms_norm">>(normalised<F, mean_square<F>>(tensor(x)))
                                     .to(unless_fallback<dotted<F::fused, "rms_norm">>(F::rms_norm))
                                     .assuming(F::rms_norm_assumes);

template <class F>
inline constexpr auto centred = tensor(x) - last_mean<F>(x);

/// Only the biased one is a LayerNorm's.
template <class F>
inline constexpr auto variance =
    either(last_mean<F>(product(near(1), shared<centred<F>>, shared<centred<F>>)),
           apply<F, "var">(x, shared<last_axis>, kw<"keepdim">(true), kw<"correction">(0)),
           apply<F, "var">(x, shared<last_axis>, kw<"keepdim">(true), kw<"unbiased">(false)));

// It holds an RMS norm of the centred value, and so must be tried first.
template <class F>
inline constexpr auto layer_norm = rule<dotted<F::pack, "layer_norm">>(normalised<F, variance<F>>(shared<centred<F>>))
                                       .to(unless_fallback<dotted<F::fused, "layer_norm">>(F::layer_norm))
                                       .template priority<1>()
                                       .assuming(F::layer_norm_assumes);

}  // namespace graft::formulas
