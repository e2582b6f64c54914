#pragma once

// Gives what reaching definitions over a graph of basic blocks would, for one variable, by stepping from one mention
// of it to the next. It keeps no state, so unlike the adapter's SSA it needs no repair after an edit.
// A `break` and a `continue` are each taken to lead both to the loop's test and past the loop.

#include <graft/python/edit/listing.hpp>
#include <limits>

namespace graft::py::edit {

class Flow {
public:
    /// The nodes whose value of a variable `node` may read. The search ends once it has `enough`.
    static std::vector<NodeId> definitions(const Listing& listing, NodeId node, Symbol name, std::size_t enough = all) {
        Flow flow{listing, name};
        listing[node].form == Form::while_loop ? flow.into_test(node) : flow.beside(node);
        return std::move(flow).run(&Flow::back, enough);
    }

    /// The nodes that may read the value that `node` gives a variable.
    static std::vector<NodeId> readers(const Listing& listing, NodeId node, Symbol name) {
        Flow flow{listing, name};
        if (listing[node].owns_block()) flow.visit(node, {});
        if (listing[node].form == Form::branch || listing[node].form == Form::while_loop) flow.skip_body(node);
        if (!listing[node].owns_block()) flow.beside(node);
        return std::move(flow).run(&Flow::ahead, all);
    }

private:
    static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

    Flow(const Listing& listing, Symbol name) : listing_(listing), name_(name) {}

    std::vector<NodeId> run(void (Flow::*step)(NodeId, NodeId), std::size_t enough) && {
        while (!pending_.empty() && found_.size() < enough) {
            const auto [owner, node] = pending_.back();
            pending_.pop_back();
            (this->*step)(owner, node);
        }
        return {found_.begin(), found_.end()};
    }

    /// With no node, the end of the block at which the search enters it.
    void visit(NodeId owner, NodeId node) {
        if (seen_.emplace(owner, node).second) pending_.emplace_back(owner, node);
    }
    void beside(NodeId node) { visit(listing_[node].owner, node); }
    [[nodiscard]] bool falls_through(NodeId owner) const {
        NodeId last = listing_[owner].last;
        for (; listing_[last].form == Form::otherwise; last = listing_[last].last) {
            if (listing_[listing_.head(last)].form != Form::branch || falls_through(listing_.head(last))) return true;
        }
        return listing_[last].form != Form::exit && listing_[last].form != Form::jump;
    }

    void back(NodeId owner, NodeId node) {
        if (!node && !falls_through(owner)) return;
        const NodeId writer = listing_.writer_before(owner, node, name_);
        if (!writer) return owner == Listing::root ? void() : from_header(listing_.head(owner), owner);
        if (!listing_[writer].owns_block()) {
            found_.insert(writer);
            if (listing_[writer].uncertain) beside(writer);
            return;
        }
        const NodeId head = listing_.head(writer);
        listing_[head].is_loop() ? before_jumps(head) : visit(head, {});
        if (listing_[head].form == Form::with) return;
        listing_.otherwise(head) ? visit(listing_.otherwise(head), {}) : from_header(head, {});
    }

    void from_header(NodeId head, NodeId entered) {
        const Record& record = listing_[head];
        if (record.assigns(name_)) {
            if (record.form != Form::for_loop || entered == head) found_.insert(head);
            if (entered == head && !record.uncertain) return;
        }
        record.is_loop() ? into_test(head) : beside(head);
    }

    void into_test(NodeId loop) {
        beside(loop);
        visit(loop, {});
        before_jumps(loop);
    }

    void before_jumps(NodeId loop) {
        for (std::vector owners{loop}; !owners.empty();) {
            const NodeId owner = owners.back();
            owners.pop_back();
            for (NodeId node; (node = listing_.mention_after(owner, node, listing_.jump));)
                listing_[node].owns_block() ? owners.push_back(node) : beside(node);
        }
    }

    void ahead(NodeId owner, NodeId node) {
        NodeId next = listing_.mention_after(owner, node, name_);
        const NodeId jump = listing_.mention_after(owner, node, listing_.jump);
        if (jump && (!next || listing_.before(jump, next))) next = jump;
        if (!next) {
            if (owner == Listing::root || !falls_through(owner)) return;
            return listing_[owner].is_loop() ? repeat(owner) : past(listing_.head(owner));
        }
        next = listing_.head(next);
        const Record& record = listing_[next];
        if (record.uses(name_)) found_.insert(next);
        if (record.owns_block()) return enter(next);
        if (record.jumps) {
            NodeId loop = owner;
            while (loop && !listing_[loop].is_loop()) loop = listing_[loop].owner;
            if (loop) repeat(loop);
            if (loop) past(loop);
        }
        const bool ends = record.form == Form::exit || record.form == Form::jump;
        if (!ends && (record.uncertain || !record.assigns(name_))) beside(next);
    }

    void enter(NodeId head) {
        if (listing_[head].uncertain || !listing_[head].assigns(name_)) visit(head, {});
        if (listing_[head].form != Form::with) skip_body(head);
    }
    void repeat(NodeId loop) {
        if (listing_[loop].form == Form::while_loop && listing_[loop].uses(name_)) found_.insert(loop);
        enter(loop);
    }
    void skip_body(NodeId head) { listing_.otherwise(head) ? visit(listing_.otherwise(head), {}) : beside(head); }
    void past(NodeId head) { beside(listing_.otherwise(head) ? listing_.otherwise(head) : head); }

    const Listing& listing_;
    Symbol name_;
    std::vector<std::pair<NodeId, NodeId>> pending_;
    std::set<std::pair<NodeId, NodeId>> seen_;
    std::set<NodeId> found_;
};

}  // namespace graft::py::edit
