#pragma once

// A value's text waits until its user takes it. If a statement must be written first, whatever still waits is assigned
// to temporaries, in order. So the output evaluates what the graph does, in the graph's order.

#include <graft/python/emit/roles.hpp>
#include <graft/python/emit/spell.hpp>
#include <graft/python/emit/strings.hpp>

namespace graft::py::flat {

using namespace roles;

/// Writes lines, and keeps the text of values and the temporaries that hold them.
class Values {
protected:
    explicit Values(const Program& program) : program_(program) {}

    struct Code {
        std::string text;
        Precedence level = Precedence::atom;
        bool waits = false;
        bool is_temporary = false;
    };
    /// What belongs to the function, the class or the module that is being written.
    struct Frame {
        /// Otherwise expressions stay nested, and there are no temporaries.
        bool flattens = false;
        std::size_t names = 0;
    };

    Code& code(NodeId node) {
        if (node.index >= codes_.size()) codes_.resize(std::max<std::size_t>(node.index, program_.size()) + 1);
        return codes_[node.index];
    }

    /// For a text that means the same wherever in its statement it is written.
    void settle(NodeId node, std::string text, Precedence level = Precedence::atom) {
        code(node) = {std::move(text), level};
    }
    /// For one that must keep its turn, but may share a statement with an operation.
    void queue(NodeId node, std::string text, Precedence level = Precedence::atom) {
        code(node) = {std::move(text), level, frame_.flattens};
        if (frame_.flattens) waiting_.push_back(node);
    }
    void queue_operation(NodeId node, std::string text, Precedence level = Precedence::atom) {
        queue(node, std::move(text), level);
        if (frame_.flattens) operations_end_ = waiting_.size();
    }

    /// Call it before an operation takes its operands, so that none of them is an operation too.
    void spill_operations() { spill(operations_end_); }
    void spill_all() { spill(waiting_.size()); }
    void spill_before(NodeId last) { spill(waiting_.size() - (code(last).waits ? 1 : 0)); }

    /// The text of a value, for a place that takes nothing looser than `loosest`.
    std::string take(NodeId node, Precedence loosest = Precedence::lambda) {
        if (is_part(program_, node)) return part(node);
        Code& taken = code(node);
        taken.waits = false;
        if (taken.level < loosest) return concat('(', taken.text, ')');
        const bool is_needed_again = taken.is_temporary || taken.text.size() < 16 || is_shared(program_, node);
        return is_needed_again ? taken.text : std::move(taken.text);
    }
    std::string take(NodeId user, std::size_t index, Precedence loosest = Precedence::lambda) {
        return take(program_.source_of(user, index), loosest);
    }
    /// The operands from `first` on, with commas between.
    std::string take_all(NodeId user, std::size_t first = 0) {
        std::string text;
        for (std::size_t index = first; index < program_.operand_count(user); ++index)
            text += concat(index > first ? ", " : "", take(user, index));
        return text;
    }

    /// Puts a value into a temporary, unless it is in one.
    std::string pin(NodeId node) {
        spill_all();
        if (!code(node).is_temporary) assign_temporary(node);
        return code(node).text;
    }

    /// A name that the file does not have, for a truth value. It holds nothing that needs to be released.
    std::string flag() {
        for (std::size_t number = free_numbers_.empty() ? 1 : free_numbers_.back() + 1;
             free_numbers_.size() <= frame_.names; ++number) {
            if (!program_.source.symbols.find(concat('_', number))) free_numbers_.push_back(number);
        }
        return concat('_', free_numbers_[frame_.names++]);
    }
    std::string temporary() { return adopt(flag()); }
    /// Makes a name a temporary of this suite.
    const std::string& adopt(std::string name) { return live_.emplace_back(std::move(name)); }
    void held_in(NodeId node, std::string name) { code(node) = {std::move(name), Precedence::atom, false, true}; }

    [[nodiscard]] bool has_temporaries() const { return live_.size() > floor_; }
    /// Deletes the temporaries of this suite, so that no object outlives the statement that used it.
    void release() {
        std::string names;
        for (const std::string& name : std::span{live_}.subspan(floor_))
            names += concat(names.empty() ? "" : ", ", name);
        if (!names.empty()) line("del ", names);
        forget_temporaries();
    }
    void forget_temporaries() { live_.resize(floor_); }

    /// Writes a statement that has taken its operands.
    template <class... Parts>
    void write(const Parts&... parts) {
        spill_all();
        line(parts...);
    }

    /// Writes `head:` and what `body` writes under it.
    template <class Body>
    void suite(const std::string& head, Body body) {
        write(head, ':');
        const std::size_t floor = std::exchange(floor_, live_.size());
        const std::size_t start = output_.size();
        ++depth_;
        body();
        release();
        if (output_.size() == start) line("pass");
        --depth_;
        floor_ = floor;
    }

    /// What `spell` gives, where nothing can be written before it.
    template <class Spell>
    std::string nested(Spell spell) {
        const bool flattens = std::exchange(frame_.flattens, false);
        std::string text = spell();
        frame_.flattens = flattens;
        return text;
    }

    [[nodiscard]] std::string_view name_of(NodeId node) const { return program_.name_of(program_.variable_of(node)); }
    [[nodiscard]] std::string_view spelled(Symbol symbol) const { return program_.source.symbols[symbol]; }

    const Program& program_;
    Frame frame_;
    std::size_t depth_ = 0;
    std::string output_;
    std::optional<Error> error_;

private:
    template <class... Parts>
    void line(const Parts&... parts) {
        output_.append(depth_ * 4, ' ') += concat(parts..., '\n');
    }

    void spill(std::size_t end) {
        if (!frame_.flattens) return;
        for (; spilled_ < end; ++spilled_) {
            if (code(waiting_[spilled_]).waits) assign_temporary(waiting_[spilled_]);
        }
    }

    /// What only has a meaning within brackets or quotes gets its own, and is unpacked or formatted again from there.
    void assign_temporary(NodeId node) {
        const std::string name = temporary();
        const std::string text = std::move(code(node).text);
        if (is<Starred>(program_, node)) {
            line(name, " = (", text, ",)");
            settle(node, concat('*', name));
        } else if (is<DoubleStarred>(program_, node)) {
            line(name, " = {", text, '}');
            settle(node, concat("**", name));
        } else if (is<Field>(program_, node)) {
            const std::string_view opening = opening_of(program_, node);
            line(name, " = ", opening, text, closing_of(opening));
            settle(node, concat('{', name, '}'));
        } else {
            line(name, " = ", text);
            held_in(node, name);
        }
    }

    std::string part(NodeId node) {
        switch (program_.kind(node)) {
            case Python::id<Keyword>:
            case Python::id<Slice>:
                return *spell(program_, node, [&](std::size_t index) {
                    return take(node, index, slot_of(program_, node, index).loosest);
                });
            case Python::id<Starred>: return concat('*', take(node, 0));
            case Python::id<Tuple>: return take_all(node) + (program_.operand_count(node) == 1 ? "," : "");
            default: {
                std::string layout;
                for (std::size_t index = 0; index < program_.operand_count(node); ++index) layout += take(node, index);
                return layout;
            }
        }
    }

    std::vector<Code> codes_;
    /// Each `n` so far for which the file has no name `_n`.
    Buffer<std::size_t> free_numbers_;
    /// Those before `spilled_` wait no more, and none from `operations_end_` on is an operation.
    Buffer<NodeId> waiting_;
    std::size_t spilled_ = 0;
    std::size_t operations_end_ = 0;
    /// Those before `floor_` belong to the suites around this one.
    std::vector<std::string> live_;
    std::size_t floor_ = 0;
};

}  // namespace graft::py::flat
