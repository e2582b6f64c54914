#pragma once

// An operation that is written within another becomes a statement only when an edit needs it to be one.

#include <graft/python/edit/listing.hpp>
#include <graft/python/syntax/characters.hpp>

namespace graft::py::edit {

/// The first node of the text that ends with `node`.
inline NodeId start_of(const Listing& listing, NodeId node) {
    for (const Operand& operand : listing[node].operands) {
        if (operand.inner && listing[operand.inner].consumer) return start_of(listing, operand.inner);
    }
    return node;
}

/// Whether a call could change what an operand reads. Layers, functions and methods are taken to stay, but not a
/// field whose method is called.
inline bool may_change(const Listing& listing, NodeId user, const Operand& operand) {
    if (operand.role != Operand::Role::callee) return !operand.stable;
    const std::vector<std::string>& self = listing[Listing::root].targets;
    const bool is_plain = listing[user].type == NodeType::call_function || listing[user].type == NodeType::python;
    return is_plain && !self.empty() && is_under(operand.text, self[0]) && std::ranges::count(operand.text, '.') > 1;
}

/// Reads an operand into a variable before `next`, since what runs from there on could change it.
inline void save(Listing& listing, NodeId user, std::size_t index, NodeId next) {
    Operand& operand = listing[user].operands[index];
    const bool is_dotted = std::ranges::all_of(operand.text, [](char c) { return c == '.' || is_name_byte(c); });
    std::string stem = is_dotted ? concat(last_part(operand.text), "_var") : "value_var";
    Record copy{
        .name = "attribute_assign", .type = NodeType::call_method, .targets = {listing.variable_names.take(stem)}};
    copy.assignment = concat(copy.targets[0], " = ");
    copy.operands = {{.text = is_dotted ? operand.text : concat('(', operand.text, ')'), .reads = operand.reads}};
    copy.writes = {listing.symbols.intern(copy.targets[0])};
    copy.consumer = user;
    const NodeId node = listing.add(std::move(copy), listing[user].owner, next);
    listing.change(user, [&](Record&) {
        operand = {operand.role, operand.keyword, operand.before, listing[node].targets[0], listing[node].writes, node};
    });
}

/// Makes a statement of `node`, and of all that its statement evaluates before it.
inline void spill(Listing& listing, NodeId node) {
    if (!node || !listing[node].consumer) return;
    NodeId statement = node;
    for (NodeId child = node; (statement = listing[child].consumer ? listing[child].consumer : child) != child;
         child = statement) {
        const std::vector<Operand>& operands = listing[statement].operands;
        NodeId later;
        for (std::size_t index = operands.size(); index-- > 0;) {
            const Operand& operand = operands[index];
            if (operand.inner == child || (later && operand.inner && listing[operand.inner].consumer)) {
                later = operand.inner;
            } else if (later && !operand.inner && may_change(listing, statement, operand)) {
                save(listing, statement, index, start_of(listing, later));
                later = operand.inner;
            }
        }
    }
    std::vector<NodeId> spilled;
    for (NodeId each = node; listing[each].consumer; each = listing.previous(each)) {
        if (listing.before(node, listing[each].consumer)) spilled.push_back(each);
    }
    listing[spilled.back()].lead = std::exchange(listing[statement].lead, {});
    for (const NodeId each : spilled) {
        Record& record = listing[each];
        record.consumer = {};
        listing.temporaries.erase(record.writes[0]);
        // Its line breaks may have relied on brackets around it.
        const auto breaks = [](const std::string& text) { return text.find_first_of("\r\n") != std::string::npos; };
        bool broken = false;
        for (NodeId part = start_of(listing, each); part != listing.next(each); part = listing.next(part)) {
            broken |=
                breaks(listing[part].tail) || std::ranges::any_of(listing[part].operands, [&](const Operand& operand) {
                    return breaks(operand.before) || breaks(operand.text) || breaks(operand.opening) ||
                           breaks(operand.closing);
                });
        }
        if (broken) {
            (record.operands.empty() ? record.tail : record.operands[0].before).insert(0, "(");
            record.tail += ')';
        }
    }
}

}  // namespace graft::py::edit
