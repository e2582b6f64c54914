#pragma once

#include <graft/python/edit/listing.hpp>

namespace graft::py::edit {

/// Writes records back as Python.
class Printer {
public:
    Printer(const Listing& listing, std::string_view newline) : listing_(listing), newline_(newline) {}

    /// With `flat`, its operands are given by name even where they are written in place.
    [[nodiscard]] std::string value(NodeId node, bool flat) const {
        std::string text;
        for (const Operand& operand : listing_[node].operands) {
            text += operand.before;
            const bool in_place = !flat && operand.inner && listing_[operand.inner].consumer;
            text += in_place ? concat(operand.opening, value(operand.inner, false), operand.closing) : operand.text;
        }
        return text += listing_[node].tail;
    }

    [[nodiscard]] std::string statement(NodeId node, bool flat, std::string_view margin) const {
        std::string text = listing_[node].assignment;
        for (const char c : value(node, flat)) c == margin_mark ? text += margin : text += c;
        return text;
    }

    [[nodiscard]] std::string parameters() const {
        std::vector<NodeId> all;
        if (listing_[Listing::root].form == Form::parameter) all.push_back(Listing::root);
        for (NodeId node = listing_[Listing::root].first; listing_[node].form == Form::parameter;
             node = listing_.next(node))
            all.push_back(node);
        std::string text;
        ParameterKind last = ParameterKind::positional;
        for (const NodeId node : all) {
            const ParameterKind kind = listing_[node].kind;
            if (!text.empty()) text += ", ";
            if (last == ParameterKind::positional_only && kind != last) text += "/, ";
            if (kind == ParameterKind::keyword_only && last < ParameterKind::variadic) text += "*, ";
            if (kind == ParameterKind::variadic) text += '*';
            if (kind == ParameterKind::variadic_keywords) text += "**";
            text += statement(node, true, {});
            last = kind;
        }
        return last == ParameterKind::positional_only ? text += ", /" : text;
    }

    /// Appends each line with the line break before it.
    void block(std::string& text, NodeId owner, const std::string& outer) const {
        const std::string margin = outer + listing_[owner].step;
        const std::vector<NodeId> nodes = statements_of(owner);
        if (nodes.empty()) text += concat(newline_, margin, "pass");
        for (const NodeId node : nodes) line(text, node, margin, "");
        // Records keep the comments of erased statements that ended their block.
        if (listing_[owner].owns_block()) text += listing_[owner].path;
    }

private:
    [[nodiscard]] std::vector<NodeId> statements_of(NodeId owner) const {
        std::vector<NodeId> nodes = listing_.within(owner, false);
        std::erase_if(nodes,
                      [&](NodeId node) { return listing_[node].consumer || listing_[node].form == Form::parameter; });
        return nodes;
    }

    void line(std::string& text, NodeId node, const std::string& margin, std::string_view prefix) const {
        const Record& record = listing_[node];
        if (record.is_elif) {
            const std::vector<NodeId> inner = statements_of(node);
            if (!inner.empty() && listing_[inner[0]].form == Form::branch &&
                inner.size() == (listing_.otherwise(inner[0]) ? 2U : 1U)) {
                for (const NodeId each : inner) line(text, each, margin, each == inner[0] ? "el" : "");
                return;
            }
        }
        text += concat(record.lead, newline_, margin, prefix, statement(node, false, margin), record.trail);
        if (record.owns_block()) block(text, node, margin);
    }

    const Listing& listing_;
    std::string_view newline_;
};

}  // namespace graft::py::edit
