#pragma once

// One operation of a function as its author sees it: its text, cut at its operands, and the names that it uses.

#include <functional>
#include <graft/python/syntax/ast.hpp>
#include <graft/support/text.hpp>
#include <graft/tree/ids.hpp>
#include <unordered_map>

namespace graft::py::edit {

/// Numbered as in `mindspore.rewrite`.
enum class NodeType : std::uint8_t {
    unknown = 0,
    call_cell = 1,
    call_primitive = 2,
    call_function = 4,
    call_method = 5,
    python = 6,
    input = 7,
    output = 8,
    tree = 9,
    cell_container = 10,
    math_ops = 11,
    control_flow = 12,
};

/// Says what a path such as `self.conv`, `self.blocks[0]` or `ops.Abs()` is. Anything else is `unknown`.
using Classifier = std::function<NodeType(const std::string& path)>;

/// Hands out `relu`, `relu_1`, `relu_2`.
class Namer {
public:
    void reserve(std::string_view name) { next_.try_emplace(std::string{name}, 1); }

    std::string take(std::string_view wanted) {
        const auto [entry, is_new] = next_.try_emplace(std::string{wanted}, 1);
        if (is_new) return entry->first;
        for (std::size_t& number = entry->second;;) {
            std::string name = concat(wanted, '_', number++);
            if (next_.try_emplace(name, 1).second) return name;
        }
    }

private:
    std::unordered_map<std::string, std::size_t> next_;
};

/// Stands for a statement's indentation in its further lines. No source text has this character.
inline constexpr char margin_mark = '\0';

struct Operand {
    enum class Role : std::uint8_t { argument, keyword, callee };

    Role role = Role::argument;
    /// Empty for `**mapping`.
    std::string keyword{};
    /// The text since the operand before.
    std::string before{};
    std::string text{};
    std::vector<Symbol> reads{};
    /// While that node is written in place, it stands between `opening` and `closing` instead of `text`.
    NodeId inner{};
    std::string opening{};
    std::string closing{};
    /// A local variable or a literal, which no call can change.
    bool stable = false;
    /// A generator that shares its call's parentheses.
    bool bare = false;
};

enum class Form : std::uint8_t { simple, call, parameter, exit, jump, branch, for_loop, while_loop, with, otherwise };

struct Record {
    std::string name{};
    NodeType type = NodeType::python;
    Form form = Form::simple;
    /// What a call calls, or what a copy reads, with the temporaries in it spelled out.
    std::string path{};

    std::vector<std::string> targets{};
    /// The text before the value, such as `a, b = `.
    std::string assignment{};
    std::vector<Operand> operands{};
    std::string tail{};
    /// Besides those of the operands.
    std::vector<Symbol> reads{};
    std::vector<Symbol> writes{};
    /// It may leave the variables that it writes as they were, and its reads may come later.
    bool uncertain = false;
    /// Its operands are the elements of a tuple, list, dictionary or call, so any expression fits.
    bool enclosed = false;
    /// It holds a `break` or a `continue`.
    bool jumps = false;
    /// The node in whose text it is written; none for a statement.
    NodeId consumer{};

    /// The comments and blank lines above it, and the comment after it.
    std::string lead{};
    std::string trail{};
    /// The comments of erased statements that ended its block.
    std::string closing{};
    /// How much further its block is indented.
    std::string step = "    ";
    bool is_elif = false;
    ParameterKind kind = ParameterKind::positional;
    Position position{};

    NodeId owner{};
    NodeId previous{};
    NodeId next{};
    NodeId first{};
    NodeId last{};

    [[nodiscard]] bool owns_block() const { return form >= Form::branch; }
    [[nodiscard]] bool is_loop() const { return form == Form::for_loop || form == Form::while_loop; }
    [[nodiscard]] bool assigns(Symbol name) const { return std::ranges::find(writes, name) != writes.end(); }

    template <class Visit>
    void for_each_read(Visit visit) const {
        for (const Operand& operand : operands) std::ranges::for_each(operand.reads, visit);
        std::ranges::for_each(reads, visit);
    }
    [[nodiscard]] bool uses(Symbol name) const {
        bool found = false;
        for_each_read([&](Symbol each) { found |= each == name; });
        return found;
    }
};

}  // namespace graft::py::edit
