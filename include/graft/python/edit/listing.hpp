#pragma once

#include <deque>
#include <graft/python/edit/record.hpp>
#include <graft/python/edit/tour.hpp>
#include <memory>
#include <set>
#include <unordered_set>

namespace graft::py::edit {

/// A function's records in program order. For each variable it keeps, in order, the nodes that mention it, so an edit
/// updates only the variables that it names.
class Listing {
public:
    static constexpr NodeId root{1};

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
    /// Variables that have lost a definition.
    std::unordered_set<Symbol> suspects;
    /// The indentation of the `def`, and the file's line break.
    std::string margin;
    std::string_view newline = "\n";

    Record& operator[](NodeId node) { return records_[node.index]; }
    const Record& operator[](NodeId node) const { return records_[node.index]; }
    [[nodiscard]] bool contains(NodeId node) const { return node.index < records_.size() && (*this)[node].owner; }
    [[nodiscard]] NodeId next(NodeId node) const { return (*this)[node].next; }
    [[nodiscard]] NodeId previous(NodeId node) const { return (*this)[node].previous; }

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
        tour_.add(node, owner, next);
        index(node, true);
    }
    /// The node's block must be empty.
    void unlink(NodeId node) {
        index(node, false);
        tour_.remove(node);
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

    [[nodiscard]] std::vector<NodeId> parameters() const {
        std::vector<NodeId> nodes;
        for (NodeId node = (*this)[root].first; (*this)[node].form == Form::parameter; node = next(node))
            nodes.push_back(node);
        return nodes;
    }

    /// The `else` of a branch or a loop, and the reverse.
    [[nodiscard]] NodeId otherwise(NodeId node) const {
        return next(node) && (*this)[next(node)].form == Form::otherwise ? next(node) : NodeId{};
    }
    [[nodiscard]] NodeId head(NodeId node) const {
        return (*this)[node].form == Form::otherwise ? previous(node) : node;
    }

    [[nodiscard]] bool is_written(Symbol name) const {
        return name.index < variables_.size() && !variables_[name.index].writers.empty();
    }
    /// The node of a block that is, or holds, the last writer before `node`, or before the block's end.
    [[nodiscard]] NodeId writer_before(NodeId owner, NodeId node, Symbol name) const {
        if (!is_written(name)) return {};
        const Marks& writers = variables_[name.index].writers;
        const auto after = writers.lower_bound(node ? Tour::start(node) : Tour::end(owner));
        return after == writers.begin() ? NodeId{} : holder_in(owner, *std::prev(after));
    }
    /// The same for the first mention after `node`, or after the block's start.
    [[nodiscard]] NodeId mention_after(NodeId owner, NodeId node, Symbol name) const {
        if (name.index >= variables_.size()) return {};
        const Marks& mentions = variables_[name.index].mentions;
        const auto after = mentions.upper_bound(node ? Tour::end(node) : Tour::start(owner));
        return after == mentions.end() ? NodeId{} : holder_in(owner, *after);
    }
    [[nodiscard]] bool before(NodeId a, NodeId b) const { return tour_.before(Tour::start(a), Tour::start(b)); }

private:
    struct InOrder {
        const Tour* tour;
        bool operator()(NodeId a, NodeId b) const { return tour->before(a, b); }
    };
    using Marks = std::set<NodeId, InOrder>;
    struct Variable {
        Marks writers;
        Marks mentions;
    };

    [[nodiscard]] NodeId holder_in(NodeId owner, NodeId mark) const {
        if (!tour_.before(Tour::start(owner), mark) || !tour_.before(mark, Tour::end(owner))) return {};
        NodeId node = Tour::node_of(mark);
        // Each `elif` lies in the last node of the one before, so a long chain is not climbed.
        if (!before(node, (*this)[owner].last)) return (*this)[owner].last;
        while ((*this)[node].owner != owner) node = (*this)[node].owner;
        return node;
    }

    void index(NodeId node, bool present) {
        const auto note = [&](Symbol name, Marks Variable::* which) {
            while (variables_.size() <= name.index)
                variables_.push_back({Marks{InOrder{&tour_}}, Marks{InOrder{&tour_}}});
            Marks& marks = variables_[name.index].*which;
            present ? void(marks.insert(marks.end(), Tour::start(node))) : void(marks.erase(Tour::start(node)));
        };
        const Record& record = (*this)[node];
        record.for_each_read([&](Symbol name) { note(name, &Variable::mentions); });
        for (const Symbol name : record.writes) {
            note(name, &Variable::writers);
            note(name, &Variable::mentions);
        }
        if (record.jumps) note(jump, &Variable::mentions);
    }

    std::deque<Record> records_;
    Tour tour_{root};
    std::deque<Variable> variables_;
};

}  // namespace graft::py::edit
