#pragma once

// Every evaluated operation of a Python program is a node, in the order of evaluation. An expression's value has one
// user, its parent; only an assignment's value and the parts of an augmented target have more. Values cross from one
// statement to another through variables alone.

#include <graft/python/syntax/ast.hpp>
#include <graft/tree/dialect.hpp>

namespace graft::py {

using VariableId = Id<struct VariableTag>;
using ScopeId = Id<struct ScopeTag>;
using SpellingId = Id<struct SpellingTag>;

/// What fusion takes an attribute, a subscript or a variable in memory to do.
inline constexpr Effects lookup_effects = Effects::reads | Effects::raises | Effects::aliases;
using Lookup = WithEffects<lookup_effects>;
/// Keeps references to its operands.
using Holds = WithEffects<Effects::reads | Effects::aliases | Effects::pinned>;

/// Its text is its origin's, unless `text` is set.
struct Constant : Kind<"constant", Pinned> {
    Literal literal = Literal::none;
    Symbol text{};
};

// Variables in SSA form. A Read's operand is the Parameter, Bind, Unbind, Undefined or Merge that reaches it.

struct Parameter : Kind<"parameter", Pinned> {
    VariableId variable{};
    ParameterKind kind = ParameterKind::positional;
    bool has_default = false;
};
/// Assigns; as an expression it is `:=`.
struct Bind : Kind<"bind", Operands<1>, Pinned, Transparent> {
    VariableId variable{};
};
/// It raises if the variable may be unbound.
struct Read : Kind<"read", Operands<1>, Transparent> {
    VariableId variable{};
    Effects effects = Effects::pinned;
};
struct Unbind : Kind<"unbind", Operands<1>, MayRaise> {
    VariableId variable{};
};
struct Undefined : Kind<"undefined", Pinned> {
    VariableId variable{};
};
/// Its operands are the distinct definitions that reach it, in no order. It exists only where something reads it:
/// after a branching node, or at the start of a loop's first block, a handler, a case or a `finally`.
struct Merge : Kind<"merge", Operands<variadic>, Pinned, Merges> {
    VariableId variable{};
    /// An exception can lead here from any point of a `try` or a `with`.
    bool exceptional = false;
};

// Variables that can be seen another way: globals, class attributes, and the cells of closures.

struct Load : Kind<"load", Lookup> {
    VariableId variable{};
};
/// Its result is its operand, for `:=`.
struct Store : Kind<"store", Operands<1>> {
    VariableId variable{};
};
struct Delete : Kind<"delete", Results<0>> {
    VariableId variable{};
};
/// A dotted name in a staged replacement. It enters the tree as a variable and attributes, with an import if need be.
struct Global : Kind<"global", Pinned> {
    Symbol path{};
};

// Operations.

struct Attribute : Kind<"attribute", Operands<1>, Lookup> {
    Symbol name{};
};
/// (value, object)
struct SetAttribute : Kind<"set_attribute", Operands<2>, Results<0>> {
    Symbol name{};
};
struct DeleteAttribute : Kind<"delete_attribute", Operands<1>, Results<0>> {
    Symbol name{};
};
struct Subscript : Kind<"subscript", Operands<2>, Lookup> {};
/// (value, object, index)
struct SetSubscript : Kind<"set_subscript", Operands<3>, Results<0>> {};
struct DeleteSubscript : Kind<"delete_subscript", Operands<2>, Results<0>> {};
/// Its operands are the bounds that it has.
struct Slice : Kind<"slice", Operands<variadic>, Holds> {
    bool has_lower = false;
    bool has_upper = false;
    bool has_step = false;
};
struct Unary : Kind<"unary", Operands<1>, MayRaise> {
    Operator op = Operator::none;
};
/// Arithmetic, or a single comparison.
struct Binary : Kind<"binary", Operands<2>, MayRaise> {
    Operator op = Operator::none;
};
struct InPlace : Kind<"in_place", Operands<2>> {
    Operator op = Operator::none;
};
/// (callee, positional and Starred arguments..., Keyword and DoubleStarred arguments...)
struct Call : Kind<"call", Operands<variadic>> {
    /// The first of the table's spellings that it may be.
    SpellingId spelling{};
    Effects effects = Effects::unknown;
};
struct Keyword : Kind<"keyword", Operands<1>, Pinned, Transparent> {
    Symbol name{};
};
struct Starred : Kind<"starred", Operands<1>> {};
struct DoubleStarred : Kind<"double_starred", Operands<1>> {};
struct Tuple : Kind<"tuple", Operands<variadic>, Holds> {};
struct List : Kind<"list", Operands<variadic>, Holds> {};
struct Set : Kind<"set", Operands<variadic>, Holds, MayRaise> {};
/// (key, value or DoubleStarred...)
struct Dict : Kind<"dict", Operands<variadic>, Holds, MayRaise> {};
/// Iterates over its operand for `count` targets, of which the one at `star` takes a list.
struct Unpack : Kind<"unpack", Operands<1>> {
    static constexpr std::uint32_t no_star = UINT32_MAX;
    std::uint32_t count = 0;
    std::uint32_t star = no_star;
};
/// One result of an Unpack, or one name that a Case captures.
struct Element : Kind<"element", Operands<1>, Holds> {
    std::uint32_t index = 0;
};
/// (Constant, Text or Field...): an f-string, a t-string, or a field's format.
struct Format : Kind<"format", Operands<variadic>, Holds> {
    bool is_template = false;
};
/// Literal text, as it stands after `opening`, such as `rf"`; with none, the very characters of `value=`.
struct Text : Kind<"text", Pinned> {
    Symbol opening{};
};
/// (value, Format?)
struct Field : Kind<"field", Operands<variadic>, Lookup> {
    char conversion = 0;
    /// Of the literal that it stands in.
    Symbol opening{};
};
struct Await : Kind<"await", Operands<1>> {};
struct Yield : Kind<"yield", Operands<variadic>> {
    bool delegates = false;
};

// Expressions that own blocks. Each such block ends in a Give.

/// The value of a block; a dictionary comprehension's has two. In Comparisons it is compared with the value before it.
struct Give : Kind<"give", Operands<variadic>, Results<0>, Holds> {
    Operator comparison = Operator::none;
};
/// (first), and a block for each further operand of `and` or `or`.
struct Logical : Kind<"logical", Operands<1>, Lookup, OpenBlocks> {
    Operator op = Operator::none;
};
/// (first), and a block for each further operand of `a < b < c`.
struct Comparisons : Kind<"comparisons", Operands<1>, Lookup, OpenBlocks> {};
/// (test), and blocks for true and for false.
struct Conditional : Kind<"conditional", Operands<1>, Lookup, OpenBlocks> {};
/// (first iterable), and one block: an Item and its targets, then Filters and Clauses, and a Give.
struct Comprehension : Kind<"comprehension", Operands<1>, Blocks> {
    Syntax form = Syntax::ListComp;
    bool is_async = false;
};
/// What the owner hands to this block: a loop's element, a `with` target's value, a caught exception.
struct Item : Kind<"item", Holds> {};
/// The rest of a comprehension's block runs once for each element of the operand, which is the result.
struct Clause : Kind<"clause", Operands<1>> {
    bool is_async = false;
};
/// The rest of a comprehension's block runs if the operand is true.
struct Filter : Kind<"filter", Operands<1>, Results<0>> {};
/// (defaults...), and one block.
struct Lambda : Kind<"lambda", Operands<variadic>, Holds, DeferredBlocks> {
    ScopeId scope{};
};

// Statements.

/// (decorators..., defaults...), and one block, unless no rule needs it. Annotations stay in the syntax.
struct Function : Kind<"function", Operands<variadic>, DeferredBlocks> {
    ScopeId scope{};
    std::uint32_t decorators = 0;
    bool is_async = false;
};
/// (decorators..., arguments...), and one block.
struct Class : Kind<"class", Operands<variadic>, Blocks> {
    ScopeId scope{};
    std::uint32_t decorators = 0;
};
/// `from module import name`, where the name may be `*`; or with no name, `import module`.
struct Import : Kind<"import"> {
    Symbol module{};
    Symbol name{};
    /// `import a.b` gives `a`, and `import a.b as c` gives `a.b`.
    bool gives_package = false;
};
/// A statement that evaluates nothing that a rule could match: `pass`, `global`, `nonlocal`, `type` or an annotation.
struct Verbatim : Kind<"verbatim", Results<0>> {
    Effects effects = Effects::pinned;
};
struct Discard : Kind<"discard", Operands<1>, Results<0>, Pinned> {};
struct Return : Kind<"return", Operands<variadic>, Results<0>> {};
/// (exception?, cause?)
struct Raise : Kind<"raise", Operands<variadic>, Results<0>> {};
struct Break : Kind<"break", Results<0>> {};
struct Continue : Kind<"continue", Results<0>> {};
/// Blocks: test, message?
struct Assert : Kind<"assert", Results<0>, MayRaise, OpenBlocks> {};
/// (test), and blocks: body, a test and a body for each `elif`, else?
struct If : Kind<"if", Operands<1>, Results<0>, MayRaise, OpenBlocks> {};
/// Blocks: test, body, else?
struct While : Kind<"while", Results<0>, MayRaise, OpenBlocks> {};
/// (iterable), and blocks: the body, which starts with an Item and its targets, else?
struct For : Kind<"for", Operands<1>, Results<0>, OpenBlocks> {
    bool is_async = false;
};
/// (manager), and the body, which starts with an Item and its targets if there is an `as`. Further managers nest.
struct With : Kind<"with", Operands<1>, Results<0>, OpenBlocks> {
    bool is_async = false;
};
/// Blocks: body, else?, a type and a body for each handler, finally? A bare `except` has a Give of nothing.
struct Try : Kind<"try", Results<0>, OpenBlocks> {
    bool has_else = false;
    bool has_finally = false;
    bool groups = false;
};
/// (subject), and for each case a test and a body. The test has a Case, its captures, and a Give of the guard if any.
struct Cases : Kind<"match", Operands<1>, Results<0>, OpenBlocks> {};
/// Tries the pattern that is its origin.
struct Case : Kind<"case"> {};

using Python = Dialect<Constant, Parameter, Bind, Read, Unbind, Undefined, Merge, Load, Store, Delete, Global,
                       Attribute, SetAttribute, DeleteAttribute, Subscript, SetSubscript, DeleteSubscript, Slice, Unary,
                       Binary, InPlace, Call, Keyword, Starred, DoubleStarred, Tuple, List, Set, Dict, Unpack, Element,
                       Format, Text, Field, Await, Yield, Give, Logical, Comparisons, Conditional, Comprehension, Item,
                       Clause, Filter, Lambda, Function, Class, Import, Verbatim, Discard, Return, Raise, Break,
                       Continue, Assert, If, While, For, With, Try, Cases, Case>;

}  // namespace graft::py
