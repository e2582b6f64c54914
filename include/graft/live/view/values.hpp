#pragma once

// The view of a network: one graph of all its calls, with what depends only on the instance worked out.
// It keeps what folding can see, which is the convolutions, the norms, and whatever else uses their results.

#include <deque>
#include <graft/live/changes.hpp>
#include <graft/live/framework.hpp>
#include <graft/tree/symbol_tree.hpp>
#include <unordered_set>

namespace graft::live::view {

struct Input : Kind<"input", Pinned> {};
struct Conv : Kind<"conv", Operands<1>, MayRaise> {
    PyObject* layer = nullptr;
};
struct Norm : Kind<"norm", Operands<1>, MayRaise> {
    PyObject* layer = nullptr;
};
struct Folded : Kind<"folded", Operands<1>, MayRaise> {
    PyObject* conv = nullptr;
    PyObject* norm = nullptr;
};
struct Use : Kind<"use", Operands<1>, Results<0>, Pinned> {};
/// Code that may run any number of times.
struct Repeat : Kind<"repeat", Results<0>, Pinned, OpenBlocks> {};
using Tree = Graph<Dialect<Input, Conv, Norm, Folded, Use, Repeat>>;

/// How far a known value can be relied on.
enum class Basis : std::uint8_t {
    code,
    /// An attribute or a global, which a user could change later.
    setting,
    /// Getting it ran code, so the expression cannot be replaced.
    call,
};

struct Value {
    enum class Is : std::uint8_t {
        unknown,
        /// The result of the Conv `index`.
        convolved,
        object,
        /// `member` bound to `object`; `owner` is the class that defines it.
        method,
        /// `super(owner, object)`.
        super,
        /// The elements of the group `index`.
        sequence,
        /// Any one of the group `index`.
        either,
        /// Some weights within `object`.
        weights,
    };

    Is is = Is::unknown;
    Basis basis = Basis::code;
    std::uint32_t index = 0;
    nb::handle object{};
    nb::handle member{};
    nb::handle owner{};

    [[nodiscard]] bool same(const Value& other) const {
        return is == other.is && basis == other.basis && index == other.index && object.is(other.object) &&
               member.is(other.member);
    }
    [[nodiscard]] bool is_scalar() const { return is == Is::object && live::is_scalar(object); }
    [[nodiscard]] Value relying_on(Basis more) const {
        return {is, std::max(basis, more), index, object, member, owner};
    }
};
using Values = std::vector<Value>;

/// Keeps track of what escapes to code that the view does not follow.
class Tracker {
public:
    Tree tree;
    /// Convolutions and norms that such code may use.
    Objects blocked;
    /// Other objects that it may use, which may lead to their weights.
    Objects loose_data;
    Changes changes;

protected:
    using Is = Value::Is;

    explicit Tracker(const Framework& framework)
        : framework_(framework),
          convolutions_(framework.facts.attr("convolutions")),
          norms_(framework.facts.attr("norms")),
          containers_(framework.facts.attr("sequences") + framework.facts.attr("lists")),
          dictionaries_(framework.facts.attr("dictionaries")),
          block_(tree.body()),
          input_(value_of(tree.insert(Place{block_}, Input{}, std::span<const ValueId>{}))) {}

    struct Group {
        Values values;
        bool escaped = false;
        bool is_iterator = false;
    };

    [[nodiscard]] bool is_foldable(nb::handle object) const {
        return entry(convolutions_, object.type()) || entry(norms_, object.type());
    }
    [[nodiscard]] bool is_layer(const Value& value) const {
        return value.is == Is::object && framework_.is_layer(value.object);
    }
    static bool is_any(nb::handle object, nb::handle classes) {
        return std::any_of(classes.begin(), classes.end(),
                           [&](nb::handle each) { return derives(object.type(), each); });
    }

    Value known(nb::handle object, Basis basis = Basis::code) {
        kept_.push_back(nb::borrow(object));
        return {Is::object, basis, 0, object};
    }
    static Value bound(nb::handle layer, const Member& method) {
        return {Is::method, Basis::code, 0, layer, method.value, method.owner};
    }
    Value group(Is is, Values values, Basis basis = Basis::code) {
        groups_.push_back({std::move(values)});
        return {is, basis, static_cast<std::uint32_t>(groups_.size() - 1)};
    }
    Value as_iterator(const Value& sequence) {
        groups_[sequence.index].is_iterator = true;
        return sequence;
    }
    /// An iterator is followed only where it is used at once. One that is kept may be used up at any time.
    Value held(const Value& value) {
        if (value.is == Is::sequence && groups_[value.index].is_iterator) escape(value);
        return value;
    }
    /// One of two values, as after a branch. Neither escapes until something uses the result.
    Value either(const Value& a, const Value& b) { return a.same(b) ? a : group(Is::either, {a, b}); }
    void join(const Value& either, const Value& value) {
        groups_[either.index].escaped ? escape(value) : groups_[either.index].values.push_back(value);
    }

    /// Runs `body` as code that may run any number of times.
    template <class Body>
    void repeated(Body body) {
        const BlockId outer = block_;
        open_repeat();
        body();
        block_ = outer;
    }
    void open_repeat() { block_ = tree.add_block(tree.insert(Place{block_}, Repeat{}, std::span<const ValueId>{})); }

    /// With `exposed`, the code may look inside a layer, rather than just call it.
    void escape(const Value& first, bool exposed = false) {
        if (first.is == Is::unknown) return;
        for (Values pending{first}; !pending.empty();) {
            const Value value = pending.back();
            pending.pop_back();
            if (value.is == Is::convolved) {
                tree.insert(Place{block_}, Use{}, std::array{ValueId{value.index}});
            } else if (value.is == Is::sequence || value.is == Is::either) {
                Group& all = groups_[value.index];
                if (!std::exchange(all.escaped, true))
                    pending.insert(pending.end(), all.values.begin(), all.values.end());
            } else if (value.is == Is::weights) {
                release(value.object, Reach::everything);
            } else if (value.is == Is::method && !exposed) {
                if (!calls_only_) loose_methods_.push_back(value);
            } else if (value.is != Is::unknown) {
                // It may be where a layer keeps its children.
                if (PyDict_Check(value.object.ptr())) disturb(value.object);
                release(value.object, exposed ? Reach::fields : Reach::call);
            }
        }
    }

    void disturb(nb::handle object) {
        if (!calls_only_) changes.disturbed.insert(object.ptr());
    }

    void lose_track_of(nb::handle object) {
        if (object && !calls_only_ && !is_scalar(object) && loose_data.insert(object.ptr()).second)
            kept_.push_back(nb::borrow(object));
    }

    enum class Reach : std::uint8_t { call, fields, everything };

    void release(nb::handle object, Reach reach) {
        if (calls_only_ || is_scalar(object) || !released_[static_cast<std::size_t>(reach)].insert(object.ptr()).second)
            return;
        const Nesting nesting{depth_};
        const Reach inner = reach == Reach::everything ? reach : Reach::call;
        if (is_foldable(object)) {
            blocked.insert(object.ptr());
        } else if (framework_.is_layer(object)) {
            loose_layers_.push_back(object);
            if (reach == Reach::fields) disturb(object);
            if (reach == Reach::call && !is_any(object, containers_) && !is_any(object, dictionaries_)) return;
            release(kept_.emplace_back(framework_.children(object)), inner);
            release(dict_of(object), inner);
        } else if (PyDict_Check(object.ptr())) {
            for (const auto [key, value] : nb::borrow<nb::dict>(object)) release(value, inner);
        } else if (PyList_CheckExact(object.ptr()) || PyTuple_CheckExact(object.ptr()) ||
                   PySet_CheckExact(object.ptr())) {
            for (const nb::handle each : object) release(each, inner);
        } else if (PyMethod_Check(object.ptr())) {
            release(PyMethod_GET_SELF(object.ptr()), Reach::fields);
        } else if (std::string_view{Py_TYPE(object.ptr())->tp_name} == "functools.partial") {
            for (const char* part : {"func", "args", "keywords"}) release(object.attr(part), Reach::fields);
        } else if (!PyModule_Check(object.ptr())) {
            lose_track_of(object);
            if (!PyType_Check(object.ptr())) disturb(object);
        }
    }

    const Framework& framework_;
    nb::object convolutions_;
    nb::object norms_;
    nb::object containers_;
    nb::object dictionaries_;
    BlockId block_;
    ValueId input_;
    std::deque<Group> groups_;
    /// What escaped, and so may be called with anything.
    std::vector<nb::handle> loose_layers_;
    Values loose_methods_;
    /// Attributes that are read of unknown objects, which may be layers that escaped.
    std::unordered_set<std::string> mentioned_;
    /// In a method that the network never calls, such as one that sets the weights, only calls of layers count.
    bool calls_only_ = false;

private:
    std::array<Objects, 3> released_;
    std::vector<nb::object> kept_;
    int depth_ = 0;
};

}  // namespace graft::live::view
