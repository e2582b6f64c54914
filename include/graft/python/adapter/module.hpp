#pragma once

#include <graft/python/adapter/commit.hpp>
#include <graft/python/adapter/in_place.hpp>

namespace graft::py {

/// The Tree that rules see: a Program, with Python's answers to the engine's questions.
class Module : public Program {
public:
    using Program::Program;

    /// Values that, by the pattern that is being matched, do not widen the dtype of what they are combined with.
    std::vector<ValueId> assumed_narrow;
    Wrapper::Made wrappers;

    [[nodiscard]] bool same_value(ValueId a, ValueId b) const { return is_same_value(*this, a, b); }
    [[nodiscard]] bool is_inert(NodeId node) const { return is_tabled_method(*this, node); }
    [[nodiscard]] ValueId viewed(NodeId view) const { return subject_of(*this, view); }

    template <class M>
    [[nodiscard]] bool writes_privately(NodeId node, const Edit<M>& edit) const {
        const auto removes = [&](NodeId each) { return edit.removes(each); };
        const auto is_narrow = [&](ValueId value) {
            return sort_of(*this, value) == Sort::number ||
                   std::find(assumed_narrow.begin(), assumed_narrow.end(), value) != assumed_narrow.end();
        };
        const auto is_private = [&](NodeId each) {
            return !has(effects(each), Effects::writes) ||
                   (is_private_write(*this, each, removes) && keeps_dtype(*this, each, removes, is_narrow));
        };
        if (!is<If>(*this, node)) return is_private(node);
        for (NodeId inner = successor(*this, node), end = skip(*this, node); inner != end;
             inner = successor(*this, inner)) {
            if (!is_private(inner)) return false;
        }
        return true;
    }
    template <class M>
    [[nodiscard]] std::string_view veto(const Edit<M>& edit) const {
        return Plan<M>{edit}.veto;
    }
    template <class M>
    NodeId commit(const Edit<M>& edit) {
        return Commit<M>{edit}.run();
    }

    /// A value for a literal that a call leaves implicit, so that a pattern can match or capture it.
    /// It is a Constant at the top of the module that nothing ever uses.
    ValueId implicit(std::string_view literal) {
        const std::optional<Scalar> scalar = read_scalar(literal);
        if (!scalar) return {};
        const Symbol text = source.symbols.intern(literal);
        if (!implicit_[text])
            implicit_.at(text) = put({body(), first(body())}, Constant{{}, scalar->type, text}, {}, {});
        return value_of(implicit_[text]);
    }

private:
    SideTable<Symbol, NodeId> implicit_;
};

}  // namespace graft::py
