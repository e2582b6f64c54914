#pragma once

#include <deque>
#include <graft/python/edit/record.hpp>
#include <graft/tree/order.hpp>
#include <memory>
#include <set>
#include <unordered_set>

namespace graft::py::edit {

/// A function's records in program order. For each block and variable it keeps, in order, the nodes that mention the
/// variable at any depth, so an edit updates only the variables that it names.
class Listing {
public:
    static constexpr NodeId root{1};
    enum class Mention : std::uint8_t { write, any };

    explicit Listing(std::shared_ptr<Namer> namer) : node_names(std::move(namer)), records_(2) {}
    Listing(const Listing&) = delete;
    Listing& operator=(const Listing&) = delete;
    ~Listing() = default;

    Symbols symbols;
    /// What a `break` or a `continue` is taken to write.
    const Symbol jump = symbols.borrow("<jump>");
    std::shared_ptr<Namer> node_names;
    Namer variable_names;
    std::unordered_map<std::string, NodeId> named;
    /// The nodes that are written within another, by the name that their value would have.
    std::unordered_map<Symbol, NodeId> temporaries;
    /// Declared `global` or `nonlocal`.
    std::unordered_set<Symbol> outer;

    Record& operator[](NodeId node) { return records_[node.index]; }
    const Record& operator[](NodeId node) const { return records_[node.index]; }

    /// Puts it in the block of `owner`, before `next` or at the end.
    NodeId add(Record record, NodeId owner, NodeId next) {
        const NodeId node{records_.size()};
        record.name = node_names->take(record.name);
        named[record.name] = node;
        records_.push_back(std::move(record));
        link(node, owner, next);
        return node;
    }

    /// The node's block must be empty.
    void link(NodeId node, NodeId owner, NodeId next) {
        Record& record = (*this)[node];
        record.owner = owner;
        record.next = next;
        record.previous = std::exchange(next ? (*this)[next].previous : (*this)[owner].last, node);
        (record.previous ? (*this)[record.previous].next : (*this)[owner].first) = node;
        order_.add(*this, node);
        index(node, true);
    }
    /// The node's block must be empty.
    void unlink(NodeId node) {
        index(node, false);
        Record& record = (*this)[node];
        (record.next ? (*this)[record.next].previous : (*this)[record.owner].last) = record.previous;
        (record.previous ? (*this)[record.previous].next : (*this)[record.owner].first) = record.next;
        record.owner = {};
    }
    template <class Change>
    void change(NodeId node, Change apply) {
        index(node, false);
        apply((*this)[node]);
        index(node, true);
    }

    /// The nodes of a block, and with `nested` those of its nodes' blocks.
    [[nodiscard]] std::vector<NodeId> within(NodeId owner, bool nested) const {
        std::vector<NodeId> nodes;
        for (NodeId node = (*this)[owner].first; node;) {
            nodes.push_back(node);
            if (nested && (*this)[node].first) {
                node = (*this)[node].first;
                continue;
            }
            while (!next(node) && (*this)[node].owner != owner) node = (*this)[node].owner;
            node = next(node);
        }
        return nodes;
    }

    /// The `else` of a branch or a loop, and the reverse.
    [[nodiscard]] NodeId otherwise(NodeId node) const {
        return next(node) && (*this)[next(node)].form == Form::otherwise ? next(node) : NodeId{};
    }
    [[nodiscard]] NodeId head(NodeId node) const {
        return (*this)[node].form == Form::otherwise ? previous(node) : node;
    }

    /// With no `node`, the last of the block.
    [[nodiscard]] NodeId writer_before(NodeId owner, NodeId node, Symbol name) const {
        const auto found = mentions_.find(key(owner, name, Mention::write));
        if (found == mentions_.end()) return {};
        const auto after = node ? found->second.lower_bound(node) : found->second.end();
        return after == found->second.begin() ? NodeId{} : *std::prev(after);
    }
    /// With no `node`, the first of the block.
    [[nodiscard]] NodeId mention_after(NodeId owner, NodeId node, Symbol name) const {
        const auto found = mentions_.find(key(owner, name, Mention::any));
        if (found == mentions_.end()) return {};
        const auto after = node ? found->second.upper_bound(node) : found->second.begin();
        return after == found->second.end() ? NodeId{} : *after;
    }
    /// For two nodes of one block.
    [[nodiscard]] bool before(NodeId a, NodeId b) const { return order_.before(*this, a, b); }

    // What Order asks of a graph.
    static constexpr bool may_write = false;
    [[nodiscard]] BlockId block_of(NodeId node) const { return BlockId{(*this)[node].owner.index}; }
    [[nodiscard]] NodeId first(BlockId block) const { return records_[block.index].first; }
    [[nodiscard]] NodeId next(NodeId node) const { return (*this)[node].next; }
    [[nodiscard]] NodeId previous(NodeId node) const { return (*this)[node].previous; }
    [[nodiscard]] static Effects effects(NodeId /*node*/) { return Effects{}; }

private:
    struct InOrder {
        const Listing* listing;
        bool operator()(NodeId a, NodeId b) const { return listing->before(a, b); }
    };

    static std::uint64_t key(NodeId owner, Symbol name, Mention mention) {
        return (std::uint64_t{owner.index} << 33) | (std::uint64_t{name.index} << 1) |
               static_cast<std::uint64_t>(mention);
    }

    void index(NodeId node, bool present) {
        const auto note = [&](Symbol name, Mention mention) {
            for (NodeId each = node; each != root; each = (*this)[each].owner) {
                auto& nodes =
                    mentions_.try_emplace(key((*this)[each].owner, name, mention), InOrder{this}).first->second;
                present ? (void)nodes.insert(nodes.end(), each) : (void)nodes.erase(nodes.find(each));
            }
        };
        const Record& record = (*this)[node];
        record.for_each_read([&](Symbol name) { note(name, Mention::any); });
        for (const Symbol name : record.writes) {
            note(name, Mention::write);
            note(name, Mention::any);
        }
        if (record.jumps) note(jump, Mention::any);
    }

    std::deque<Record> records_;
    mutable Order order_;
    std::unordered_map<std::uint64_t, std::multiset<NodeId, InOrder>> mentions_;
};

}  // namespace graft::py::edit
