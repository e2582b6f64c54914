#pragma once

#include <graft/python/edit/listing.hpp>
#include <graft/python/emit/parameter_list.hpp>
#include <graft/python/syntax/characters.hpp>

namespace graft::py::edit {

/// Writes records back as Python.
class Printer {
public:
    explicit Printer(const Listing& listing) : listing_(listing) {}

    /// With `flat`, its operands are given by name even where they are written in place.
    [[nodiscard]] std::string value(NodeId node, bool flat) const {
        std::string text;
        for (const Operand& operand : listing_[node].operands) {
            join(text, operand.before);
            const bool in_place = !flat && operand.inner && listing_[operand.inner].consumer;
            join(text, in_place ? concat(operand.opening, value(operand.inner, false), operand.closing) : operand.text);
        }
        join(text, listing_[node].tail);
        return text;
    }

    [[nodiscard]] std::string statement(NodeId node, bool flat, std::string_view margin) const {
        std::string text = listing_[node].assignment;
        for (const char c : value(node, flat)) c == margin_mark ? text += margin : text += c;
        return text;
    }

    [[nodiscard]] std::string parameters() const {
        std::vector<NodeId> all = listing_.parameters();
        if (listing_[Listing::root].form == Form::parameter) all.insert(all.begin(), Listing::root);
        ParameterList list;
        for (const NodeId node : all) list.add(listing_[node].kind, statement(node, true, {}));
        return list.text();
    }

    /// Appends each line with the line break before it.
    void block(std::string& text, NodeId owner, const std::string& outer) const {
        const std::string margin = outer + listing_[owner].step;
        const std::vector<NodeId> nodes = statements_in(owner);
        if (nodes.empty()) text += concat(listing_.newline, margin, "pass");
        for (const NodeId node : nodes) line(text, node, margin);
        text += listing_[owner].closing;
    }

private:
    /// Keeps words apart, as when `return[x]or y` gets a name for its list.
    static void join(std::string& text, std::string_view piece) {
        if (!text.empty() && !piece.empty() && is_name_byte(text.back()) && is_name_byte(piece.front())) text += ' ';
        text += piece;
    }

    [[nodiscard]] std::vector<NodeId> statements_in(NodeId owner) const {
        std::vector<NodeId> nodes = listing_.within(owner, false);
        std::erase_if(nodes,
                      [&](NodeId node) { return listing_[node].consumer || listing_[node].form == Form::parameter; });
        return nodes;
    }

    /// The `if` of an `elif` that still holds nothing else.
    [[nodiscard]] NodeId chained(NodeId node) const {
        const std::vector<NodeId> inner = listing_[node].is_elif ? statements_in(node) : std::vector<NodeId>{};
        const bool is_chained = !inner.empty() && listing_[inner[0]].form == Form::branch &&
                                inner.size() == (listing_.otherwise(inner[0]) ? 2U : 1U);
        return is_chained ? inner[0] : NodeId{};
    }

    void line(std::string& text, NodeId node, const std::string& margin) const {
        while (node) {
            const NodeId branch = chained(node);
            const NodeId shown = branch ? branch : node;
            const Record& record = listing_[shown];
            text += concat(record.lead, listing_.newline, margin, branch ? "el" : "", statement(shown, false, margin),
                           record.trail);
            if (record.owns_block()) block(text, shown, margin);
            node = branch ? listing_.otherwise(branch) : NodeId{};
        }
    }

    const Listing& listing_;
};

}  // namespace graft::py::edit
