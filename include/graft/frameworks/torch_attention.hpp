#pragma once

// softmax(q @ k.T * scale + bias) @ v, with an optional mask, cast and dropout.

#include <graft/frameworks/torch_axes.hpp>
#include <graft/python/words/branch.hpp>
#include <graft/python/words/fusing.hpp>

namespace graft::torch {
namespace attending {

using namespace py::words;

inline constexpr Capture<"q"> q;
inline constexpr Capture<"k"> k;
inline constexpr Capture<"k_transposed"> k_transposed;
inline constexpr Capture<"v"> v;
inline constexpr Capture<"v_transposed"> v_transposed;
inline constexpr Capture<"scale"> scale;
inline constexpr Capture<"divisor"> divisor;
inline constexpr Capture<"bias"> bias;
inline constexpr Capture<"hidden"> hidden;
inline constexpr Capture<"has_mask"> has_mask;
inline constexpr Capture<"cast"> cast;
inline constexpr Capture<"has_dropout"> has_dropout;
inline constexpr Capture<"layer"> layer;
inline constexpr Capture<"rate"> rate;
inline constexpr Capture<"training"> training;

constexpr auto matmul(auto left, auto right) {
    return either(call<"torch.matmul">(left, right), call<"torch.bmm">(left, right));
}

inline constexpr auto keys = either(transposed(k), tensor(k_transposed));
inline constexpr auto similarity = matmul(tensor(q), shared<keys>);
inline constexpr auto scores =
    either(shared<similarity> * number(scale), shared<similarity> / number(divisor), shared<similarity>);

// A finite fill, such as -1e9, gives other weights in a row that is wholly hidden.
inline constexpr auto mask = [](auto inner) {
    return either(
        (inner + inlined(narrowed(bias))).either_order(),
        call<"torch.masked_fill">(inner, inlined(narrowed(hidden)), near(-std::numeric_limits<double>::infinity())));
};
inline constexpr auto masked = either(under_if(has_mask, mask, shared<scores>), maybe(mask, shared<scores>));

inline constexpr auto widen = [](auto inner) { return call<"torch.Tensor.float">(inner); };
inline constexpr auto cast_back = [](auto inner) {
    constexpr auto like = either(seen_value, any_value);
    return either(call<"torch.Tensor.to">(inner, attr<"dtype">(like)).as(cast),
                  call<"torch.Tensor.type_as">(inner, like).as(cast));
};
inline constexpr auto dropout = [](auto inner) {
    return either(invoke(instance<"torch.nn.Dropout">(layer), inner),
                  call<"torch.nn.functional.dropout">(inner, number(rate), training));
};
inline constexpr auto softmax = call<"torch.softmax">(maybe(widen, shared<masked>), axis(-1),
                                                      either(none, named<"torch.float32">, named<"torch.float">));
inline constexpr auto probabilities = maybe(cast_back, shared<softmax>);
inline constexpr auto weights =
    either(under_if(has_dropout, dropout, shared<probabilities>), maybe(dropout, shared<probabilities>));
inline constexpr auto pattern =
    either(matmul(shared<weights>, tensor(v)), matmul(tensor(v_transposed), transposed(shared<weights>)));

inline constexpr FixedString fused{"torch.nn.functional.scaled_dot_product_attention"};

/// Whether a tensor was cast on its way here, so that it may not have the dtype of its fellows.
inline bool was_cast(const py::Module& module, ValueId value) {
    for (int depth = 0; depth < 8; ++depth) {
        const NodeId node = module.producer(original(module, value));
        if (!py::spelling_of(module, node)) break;
        const auto is_called = [&](auto... names) { return (py::is_operation(module, node, names) || ...); };
        if (is_called(".to", ".float", ".double")) return true;
        value = py::subject_of(module, node);
    }
    return false;
}

/// Stages the fused call, one argument at a time.
template <class M>
class FusedCall {
public:
    FusedCall(const M& match, Edit<py::Module>& edit) : match_(match), edit_(edit) {}

    /// `values` is the capture for `v`, as it is or transposed.
    Draft<ValueId> stage(auto values) && {
        const py::Module& module = edit_.tree();
        if (std::any_of(edit_.removed.begin(), edit_.removed.end(),
                        [&](NodeId node) { return py::changes_input(edit_, node); }))
            return edit_.decline(py::visible_change);
        if (match_.has(cast) && was_cast(module, match_[q]) && !was_cast(module, values.build(match_, edit_).value))
            return edit_.decline("the scores are computed in another dtype than the values");

        pass(q);
        match_.has(k) ? pass(given(k)) : pass(method<"transpose">(given(k_transposed), -2, -1));
        match_.has(v) ? pass(values) : pass(method<"transpose">(values, -2, -1));
        // The cast keeps a boolean bias a term of the sum. As it is, it would choose what is attended to.
        if (match_.has(bias)) pass_mask(method<"to">(given(bias), attr<"dtype">(values)));
        if (match_.has(hidden)) pass_mask(call<"torch.logical_not">(given(hidden)));
        if (match_.has(layer)) pass_dropout(attr<"training">(given(layer)), attr<"p">(given(layer)));
        if (match_.has(rate)) pass_dropout(given(training), given(rate));
        if (match_.has(scale)) {
            pass(kw<"scale">(given(scale)));
        } else {
            match_.has(divisor) ? pass(kw<"scale">(1.0 / given(divisor))) : pass(kw<"scale">(1.0));
        }

        operands_ = {py::stage_call(edit_, fused.view(), operands_)};
        if (!match_.has(v)) {
            pass(word(-2));
            pass(word(-1));
            operands_ = {py::stage_method(edit_, "transpose", operands_)};
        }
        // A product is contiguous; the fused call's result need not be.
        return py::layout_matters(module, edit_.root()) ? py::stage_method(edit_, "contiguous", operands_)
                                                        : operands_[0];
    }

private:
    void pass(const auto& argument) { operands_.push_back(argument.build(match_, edit_)); }
    void pass_mask(const auto& given_mask) {
        // A sum broadcasts a mask of one axis, but the fused call raises.
        const auto mask = call<"torch.atleast_2d">(given_mask);
        match_.has(has_mask) ? pass(kw<"attn_mask">(if_else(given(has_mask), mask, none)))
                             : pass(kw<"attn_mask">(mask));
    }
    void pass_dropout(const auto& is_training, const auto& share) {
        const auto dropped = if_else(is_training, share, 0.0);
        match_.has(has_dropout) ? pass(kw<"dropout_p">(if_else(given(has_dropout), dropped, 0.0)))
                                : pass(kw<"dropout_p">(dropped));
    }

    const M& match_;
    Edit<py::Module>& edit_;
    /// The first is the callee's.
    std::vector<Draft<ValueId>> operands_ = {Draft<ValueId>{}};
};

inline constexpr auto replacement = [](const auto& match, Edit<py::Module>& edit) {
    return match.has(v) ? FusedCall{match, edit}.stage(given(v)) : FusedCall{match, edit}.stage(given(v_transposed));
};

}  // namespace attending

inline constexpr auto attention =
    rule<"torch.attention">(attending::pattern)
        .to(py::unless_fallback<attending::fused>(attending::replacement))
        .taking_effects()
        .assuming(
            "equal within rounding; q, k and v have one dtype and two or more axes; the scale is a number; a mask "
            "broadcasts to the scores, and hides no row wholly; dropout may draw other random numbers; PyTorch 2.1 or "
            "later");

}  // namespace graft::torch
