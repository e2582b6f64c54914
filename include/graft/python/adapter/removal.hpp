#pragma once

#include <graft/python/adapter/fragment.hpp>
#include <graft/tree/edit.hpp>

namespace graft::py {

/// An operand of a removed node that is not removed itself.
struct Leaf : Fragment {
    enum class Fate : std::uint8_t { dropped, moved, temporary, statement };

    /// The assignment that it is part of, if that goes; none if it is within the root.
    NodeId assignment;
    Fate fate = Fate::dropped;
    /// What binds its temporary.
    NodeId binding{};
};

/// Finds the leaves of a match, in program order, and checks that the rest can be taken out of the text.
template <class M>
class Removal {
public:
    Removal(const Edit<M>& edit, std::vector<Leaf>& leaves)
        : edit_(edit), program_(edit.tree()), root_(edit.root()), leaves_(leaves) {}

    /// Why it cannot, or nothing.
    std::string_view run() && {
        if (edit_.roots.size() > 1 || !is<Call, Binary, Unary, InPlace, Attribute, Subscript>(program_, root_))
            return "only a single operation can be replaced";
        for (const NodeId node : edit_.removed) {
            if ((first_block(program_, node) && !is<If>(program_, node)) || is_augmented_target(node))
                return "a part of the match cannot be taken out of its statement";
            for (std::size_t index = 0; index < program_.operand_count(node) && !is<Read, Merge>(program_, node);
                 ++index) {
                const NodeId operand = program_.source_of(node, index);
                if (!edit_.removes(operand)) leaves_.push_back({{program_, operand}, assignment_of(node)});
            }
        }
        for (const Leaf& leaf : leaves_) {
            if (is_only_syntax(leaf.top)) return "an operand is no value: a slice, a keyword or a starred expression";
            if (edit_.removes_blocks && reads_removed(leaf))
                return "an operand under the branch uses a value of the match";
            if (has_several_targets(leaf)) return "a part of the match cannot be taken out of its statement";
        }
        if (std::any_of(edit_.removed.begin(), edit_.removed.end(), [&](NodeId node) { return holds_more(node); }))
            return "the branch does more than the match";
        if (unmakes_local()) return "a variable that is read elsewhere would cease to be local";
        if (uncovers_string()) return "a string would become the function's docstring";
        std::sort(leaves_.begin(), leaves_.end(),
                  [&](const Leaf& a, const Leaf& b) { return program_.before(a.top, b.top); });
        return {};
    }

private:
    /// The parts of `a.b += c` and `a[b] += c` serve twice.
    [[nodiscard]] bool is_augmented_target(NodeId node) const {
        const AstId syntax = program_.origins[node].syntax;
        if (is<InPlace>(program_, node) && syntax)
            return program_.source.ast.kind(program_.source.ast.child(syntax, 0)) != Syntax::Name;
        return is<Attribute, Subscript>(program_, node) && program_.source.ast[syntax].has(AstNode::stored);
    }

    /// Whether it can be written only where it stands.
    [[nodiscard]] bool is_only_syntax(NodeId node) const {
        for (std::size_t index = 0; is<Tuple>(program_, node) && index < program_.operand_count(node); ++index) {
            if (is<Slice>(program_, program_.source_of(node, index))) return true;
        }
        return is<Slice, Starred, DoubleStarred, Keyword>(program_, node);
    }

    /// Whether a removed node owns anything but removed nodes and leaves.
    [[nodiscard]] bool holds_more(NodeId owner) const {
        if (!first_block(program_, owner)) return false;
        for (NodeId node = successor(program_, owner), end = skip(program_, owner); node != end;
             node = skip(program_, node)) {
            const auto leaf = leaf_from(node);
            if (leaf == leaves_.end() && !edit_.removes(node)) return true;
            if (leaf != leaves_.end()) node = leaf->last;
        }
        return false;
    }

    /// As in `a = b = value`.
    [[nodiscard]] bool has_several_targets(const Leaf& leaf) const {
        int count = 0;
        for (const NodeId user : program_.users(value_of(leaf.top)))
            count += is<Read, Merge, Unbind>(program_, user) ? 0 : 1;
        return count > 1;
    }

    /// The engine takes all that a removed `if` holds to go with it, but a leaf may be moved out.
    [[nodiscard]] bool reads_removed(const Leaf& leaf) const {
        bool found = false;
        leaf.for_each(program_, [&](NodeId node) {
            found |= is<Read>(program_, node) && edit_.removes(program_.source_of(node, 0));
        });
        return found;
    }

    [[nodiscard]] NodeId assignment_of(NodeId node) const {
        while (node != root_) {
            const auto users = program_.users(value_of(node));
            const auto parent =
                std::find_if(users.begin(), users.end(), [&](NodeId user) { return !is<Read>(program_, user); });
            if (parent == users.end()) return node;
            node = *parent;
        }
        return {};
    }

    /// A read that no assignment reaches raises while the function has one somewhere, and finds a global otherwise.
    [[nodiscard]] bool unmakes_local() const {
        return std::any_of(edit_.removed.begin(), edit_.removed.end(), [&](NodeId binding) {
            if (!is<Bind>(program_, binding)) return false;
            const VariableId id = program_.variable_of(binding);
            const auto binds_it = [&](NodeId node) {
                return is<Bind>(program_, node) && program_.variable_of(node) == id;
            };
            const Variable& variable = program_.variables[id];
            if (std::cmp_less(std::count_if(edit_.removed.begin(), edit_.removed.end(), binds_it), variable.bindings))
                return false;
            for (NodeId node = program_.first(program_.scopes[variable.scope].block); is<Undefined>(program_, node);
                 node = program_.next(node)) {
                if (program_.variable_of(node) == id && has_users(program_, node)) return true;
            }
            return false;
        });
    }

    /// Whether the first statements of a function go, and a string follows them.
    [[nodiscard]] bool uncovers_string() const {
        const BlockId block = program_.block_of(root_);
        if (!is<Function>(program_, program_.owner(block))) return false;
        const auto is_prologue = [&](NodeId node) {
            return is<Undefined, Parameter>(program_, node) ||
                   (is<Store>(program_, node) && is<Parameter>(program_, program_.source_of(node, 0)));
        };
        NodeId first = program_.first(block);
        while (is_prologue(first)) first = program_.next(first);
        NodeId node = first;
        for (; node != root_; node = program_.next(node)) {
            const auto leaf = leaf_from(node);
            if (leaf == leaves_.end() && !edit_.removes(node)) break;
            if (leaf != leaves_.end()) node = leaf->last;
        }
        return node != first && is<Constant>(program_, node) &&
               program_.fields<Constant>(node).literal == Literal::string && is<Discard>(program_, program_.next(node));
    }

    [[nodiscard]] auto leaf_from(NodeId first) const {
        return std::find_if(leaves_.begin(), leaves_.end(), [&](const Leaf& each) { return each.first == first; });
    }

    const Edit<M>& edit_;
    const Program& program_;
    NodeId root_;
    std::vector<Leaf>& leaves_;
};

}  // namespace graft::py
