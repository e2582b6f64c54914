#pragma once

// A-normal form: constants, parameters and applications, where all control flow is functions. A function's one block
// holds its Parameters, then nodes in the order of their effects, then one node that ends it. It sees the values that
// come before it in the functions around it, and itself. Nothing is assumed of Python: a kind that can run a user's
// code states no effects, and so may do anything.

#include <graft/python/syntax/ast.hpp>
#include <graft/tree/dialect.hpp>

namespace graft::anf {

using py::Literal;
using py::Operator;
using py::ParameterKind;

/// As Python spells it.
struct Constant : Kind<"constant", Pure> {
    Literal literal = Literal::none;
    Symbol text{};

    bool operator==(const Constant& other) const { return text == other.text; }
};
/// What an unbound variable holds, and what an exhausted iterator gives. The program itself never sees it.
struct Nothing : Kind<"nothing", Pure> {};
struct Parameter : Kind<"parameter", Pinned> {
    ParameterKind kind = ParameterKind::positional;
    Symbol name{};
    /// The spellings of its default and of its annotation, if it has them.
    Symbol fallback{};
    Symbol annotation{};
};

enum class Role : std::uint8_t {
    /// A `def` or a `lambda`.
    function,
    /// A generator expression, which takes the iterator of its first clause.
    generator,
    /// A piece of the function around it. It is only ever jumped to, while that function runs.
    block,
};
/// (defaults...), in the order of the parameters. An outermost function's were evaluated outside the graph.
struct Function : Kind<"function", Operands<variadic>, DeferredBlocks> {
    Role role = Role::block;
    /// An outermost one is pinned.
    Effects effects = Effects::none;
};

// Control.

/// (condition, then, else) gives one of the two blocks.
struct Switch : Kind<"switch", Operands<3>> {};
/// (manager, body, swallowed) runs the block `body` on the manager's value until it Leaves, and gives the block that it
/// left for. If the manager swallows an exception it gives `swallowed`.
struct With : Kind<"with", Operands<3>> {};

// The ends of a function.

/// (block, arguments...): a tail call.
struct Jump : Kind<"jump", Operands<variadic>, Results<0>> {};
struct Return : Kind<"return", Operands<1>, Results<0>> {};
/// (block) ends the innermost With that is running.
struct Leave : Kind<"leave", Operands<1>, Results<0>> {};
/// (block, value) hands out a generator's value, and jumps when the next is asked for.
struct Yield : Kind<"yield", Operands<2>, Results<0>> {};
/// (exception?, cause?)
struct Raise : Kind<"raise", Operands<variadic>, Results<0>> {};
/// (message?): a failed assertion.
struct Fail : Kind<"fail", Operands<variadic>, Results<0>> {};

// Names.

enum class Space : std::uint8_t {
    global,
    /// A variable of a function around the outermost one.
    closure,
    /// `self.name`; the operand is `self`.
    field,
    /// `super()`; the operand is `self`.
    super,
};
struct Resolve : Kind<"resolve", Operands<variadic>> {
    Space space = Space::global;
    Symbol name{};
};
/// (value?) assigns or deletes a name of the global or the closure space.
struct Assign : Kind<"assign", Operands<variadic>, Results<0>> {
    Space space = Space::global;
    Symbol name{};
};
/// (first value): a box, for a variable that closures share or that a `with` may leave half way.
struct Cell : Kind<"cell", Operands<1>, Pinned> {};
struct Load : Kind<"load", Operands<1>, Reads> {};
/// (cell, value)
struct Store : Kind<"store", Operands<2>, Results<0>, Writes> {};
/// Gives its operand, and raises if that is Nothing.
struct Bound : Kind<"bound", Operands<1>, MayRaise> {
    /// Where the variable is read, which decides the type of the error.
    enum class From : std::uint8_t { owner, comprehension, closure };
    From from = From::owner;
    Symbol name{};
};

// Operations. Private names are already mangled.

/// (callee, positional and Starred arguments..., Keyword and DoubleStarred arguments...)
struct Apply : Kind<"apply", Operands<variadic>> {};
/// These three only mark an operand of the node that follows them, which does the work.
struct Keyword : Kind<"keyword", Operands<1>, Pinned> {
    Symbol name{};
};
struct Starred : Kind<"starred", Operands<1>, Pinned> {};
struct DoubleStarred : Kind<"double_starred", Operands<1>, Pinned> {};
/// Copies an iterable to a tuple, or a mapping to a dictionary, at the point where `*` or `**` reads it.
struct Collect : Kind<"collect", Operands<1>> {
    bool mapping = false;
};

struct Unary : Kind<"unary", Operands<1>> {
    Operator op = Operator::none;
};
/// Arithmetic, or one comparison.
struct Binary : Kind<"binary", Operands<2>> {
    Operator op = Operator::none;
    bool in_place = false;
};
struct GetAttr : Kind<"getattr", Operands<1>> {
    Symbol name{};
};
/// (object, value)
struct SetAttr : Kind<"setattr", Operands<2>, Results<0>> {
    Symbol name{};
};
struct DelAttr : Kind<"delattr", Operands<1>, Results<0>> {
    Symbol name{};
};
struct GetItem : Kind<"getitem", Operands<2>> {};
/// (object, index, value)
struct SetItem : Kind<"setitem", Operands<3>, Results<0>> {};
struct DelItem : Kind<"delitem", Operands<2>, Results<0>> {};

/// An element of these three may be a Starred Collect.
struct Tuple : Kind<"tuple", Operands<variadic>, Pure> {};
struct List : Kind<"list", Operands<variadic>, Pinned> {};
struct Set : Kind<"set", Operands<variadic>> {};
/// (key, value or DoubleStarred...)
struct Dict : Kind<"dict", Operands<variadic>> {};
struct Slice : Kind<"slice", Operands<3>, Pure> {};
/// (list or set, element)
struct Append : Kind<"append", Operands<2>, Results<0>> {
    bool to_set = false;
};
/// Gives a tuple of exactly `count` elements, of which the one at `star` is a list of the rest.
struct Unpack : Kind<"unpack", Operands<1>> {
    static constexpr std::uint32_t no_star = UINT32_MAX;
    std::uint32_t count = 0;
    std::uint32_t star = no_star;
};

struct Iterate : Kind<"iter", Operands<1>> {};
/// An iterator's next element, or Nothing.
struct Next : Kind<"next", Operands<1>> {};
/// Whether its operand is not Nothing.
struct Present : Kind<"present", Operands<1>, Pure> {};

/// (value, specification?): a field of an f-string.
struct Format : Kind<"format", Operands<variadic>> {
    char conversion = 0;
};
struct Concatenate : Kind<"concatenate", Operands<variadic>, Pure> {};

using Functional = Dialect<Constant, Nothing, Parameter, Function, Switch, With, Jump, Return, Leave, Yield, Raise,
                           Fail, Resolve, Assign, Cell, Load, Store, Bound, Apply, Keyword, Starred, DoubleStarred,
                           Collect, Unary, Binary, GetAttr, SetAttr, DelAttr, GetItem, SetItem, DelItem, Tuple, List,
                           Set, Dict, Slice, Append, Unpack, Iterate, Next, Present, Format, Concatenate>;

/// For a `switch` over kinds.
template <NodeKind K>
inline constexpr KindId id = Functional::id<K>;

}  // namespace graft::anf
