#pragma once

#include <cstdint>
#include <graft/support/span.hpp>
#include <graft/tree/ids.hpp>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace graft {

using AttributeValue = std::variant<bool, std::int64_t, double, std::string>;

/// What a node carries that does not change its meaning.
struct Note {
    std::string name;
    /// Its own, or those of all the nodes that were fused into it: the root's first, and the rest in no order.
    std::vector<Span> spans;
    std::map<std::string, AttributeValue, std::less<>> attributes;
    /// The rule that made the node.
    std::string rule;
};

/// The notes of a tree. They take no memory or time until one is written.
class Notes {
public:
    [[nodiscard]] bool empty() const { return notes_.empty(); }
    [[nodiscard]] const Note& operator[](NodeId node) const {
        static const Note blank;
        return node.index < notes_.size() ? notes_[node.index] : blank;
    }
    Note& at(NodeId node) {
        if (node.index >= notes_.size()) notes_.resize(node.index + 1);
        return notes_[node.index];
    }
    void forget(NodeId node) {
        if (!notes_.empty() && node.index < notes_.size()) [[unlikely]]
            blank(notes_[node.index]);
    }

    /// `heir` replaces `fused`, root first. The node that gives the root's result takes its name and all the spans;
    /// any other gets the first span of each.
    [[gnu::cold, gnu::noinline]] void inherit(NodeId heir, std::span<const NodeId> fused, std::string_view rule,
                                              bool gives_result) {
        Note& note = at(heir);
        note.rule = rule;
        for (const NodeId node : fused) {
            const Note& old = (*this)[node];
            if (!old.spans.empty()) note.spans.push_back(old.spans.front());
            note.attributes.insert(old.attributes.begin(), old.attributes.end());
        }
        if (!gives_result || fused.empty()) return;
        note.name = (*this)[fused.front()].name;
        for (const NodeId node : fused) {
            if ((*this)[node].spans.size() > 1) take_later_spans(notes_[node.index].spans, note.spans);
        }
    }

private:
    // The shorter list is added to the longer, or fusing a long chain node by node would take quadratic time.
    static void take_later_spans(std::vector<Span>& from, std::vector<Span>& to) {
        std::vector<Span> taken = std::exchange(from, {from.front()});
        taken.front() = to.front();
        if (taken.size() > to.size()) taken.swap(to);
        to.insert(to.end(), taken.begin() + 1, taken.end());
    }

    [[gnu::noinline]] static void blank(Note& note) { note = {}; }

    std::vector<Note> notes_;
};

}  // namespace graft
