#pragma once

#include <graft/python/adapter/commit.hpp>
#include <graft/python/adapter/in_place.hpp>

namespace graft::py {

/// The Tree that rules see: a Program, with Python's answers to the engine's questions.
class Module : public Program {
public:
    using Program::Program;

    /// What the pattern that is being matched has taken for numbers.
    std::vector<ValueId> assumed_numbers;

    [[nodiscard]] bool same_value(ValueId a, ValueId b) const { return is_same_value(*this, a, b); }
    [[nodiscard]] bool is_inert(NodeId node) const { return is_tabled_method(*this, node); }
    [[nodiscard]] ValueId viewed(NodeId view) const { return subject_of(*this, view); }

    template <class M>
    [[nodiscard]] bool writes_privately(NodeId node, const Edit<M>& edit) const {
        const auto removes = [&](NodeId each) { return edit.removes(each); };
        const auto is_number = [&](ValueId value) {
            return sort_of(*this, value) == Sort::number ||
                   std::find(assumed_numbers.begin(), assumed_numbers.end(), value) != assumed_numbers.end();
        };
        return is_private_write(*this, node, removes) && keeps_dtype(*this, node, removes, is_number);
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
