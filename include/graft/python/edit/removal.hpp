#pragma once

// Takes records out of a Listing, and keeps the comments around them.

#include <graft/python/edit/spill.hpp>

namespace graft::py::edit {

inline std::string margin_of(const Listing& listing, NodeId node) {
    std::string margin;
    for (NodeId owner = listing[node].owner; owner; owner = listing[owner].owner) margin.insert(0, listing[owner].step);
    return listing.margin + margin;
}

/// Gives the comments above and beside a statement to what follows it.
inline void bequeath_comments(Listing& listing, NodeId node) {
    const Record& record = listing[node];
    std::string comments = record.lead;
    if (const std::size_t hash = record.trail.find('#'); hash != std::string::npos)
        comments += concat(listing.newline, margin_of(listing, node), record.trail.substr(hash));
    if (comments.find('#') == std::string::npos) return;
    NodeId heir = record.next;
    while (listing[heir].consumer) heir = listing[heir].consumer;
    (heir ? listing[heir].lead : listing[record.owner].closing).insert(0, comments);
}

/// With its block. What was written within it is still evaluated.
inline void remove(Listing& listing, NodeId node) {
    spill(listing, node);
    spill(listing, listing.previous(node));
    bequeath_comments(listing, node);
    std::vector<NodeId> gone = listing.within(node, true);
    gone.insert(gone.begin(), node);
    for (auto each = gone.rbegin(); each != gone.rend(); ++each) {
        for (const Symbol name : listing[*each].writes) {
            listing.suspects.insert(name);
            if (listing[*each].consumer) listing.temporaries.erase(name);
        }
        listing.named.erase(listing[*each].name);
        listing.unlink(*each);
    }
}

/// An `if` with its `else`, and with whatever is written within its test.
inline void remove_branch(Listing& listing, NodeId head) {
    if (const NodeId otherwise = listing.otherwise(head)) remove(listing, otherwise);
    std::vector<NodeId> test;
    for (NodeId each = start_of(listing, head); each != listing.next(head); each = listing.next(each)) {
        test.push_back(each);
        if (std::exchange(listing[each].consumer, {})) listing.temporaries.erase(listing[each].writes[0]);
    }
    for (const NodeId each : test) remove(listing, each);
}

/// Moves all that the block of `side` holds out of it, to before `next` or the end of the block around it.
inline void lift(Listing& listing, NodeId side, NodeId next) {
    std::vector<std::pair<NodeId, NodeId>> moved;
    for (const NodeId each : listing.within(side, true)) moved.emplace_back(each, listing[each].owner);
    for (auto each = moved.rbegin(); each != moved.rend(); ++each) listing.unlink(each->first);
    for (const auto& [node, owner] : moved)
        owner == side ? listing.link(node, listing[side].owner, next) : listing.link(node, owner, {});
}

}  // namespace graft::py::edit
