#pragma once

#include <graft/python/syntax/operators.hpp>
#include <graft/support/buffer.hpp>
#include <graft/support/span.hpp>
#include <graft/support/symbol.hpp>
#include <new>
#include <span>

namespace graft::py {

using AstId = Id<struct AstTag>;

/// CPython's node kinds, with their children; `?` marks one that may be none. Whatever binds a name has a Name child.
enum class Syntax : std::uint8_t {
    Group,           // any list: a suite, decorators, parameters
    FunctionDef,     // decorators, name, type parameters, parameters, returns?, body
    ClassDef,        // decorators, name, type parameters, arguments, body
    Parameter,       // name, annotation?, default?
    TypeParameter,   // name, bound?, default?
    Return,          // value?
    Delete,          // targets...
    Assign,          // targets..., value
    AugAssign,       // target, value
    AnnAssign,       // target, annotation, value?
    TypeAlias,       // name, type parameters, value
    For,             // target, iterable, body, else?
    While,           // test, body, else?
    If,              // branches..., else?
    Branch,          // test, body
    With,            // items..., body
    WithItem,        // manager, target?
    Match,           // subject, cases...
    Case,            // pattern, guard?, body
    Raise,           // exception?, cause?
    Try,             // body, handlers, else?, finally?
    Handler,         // type?, name?, body
    Assert,          // test, message?
    Import,          // aliases...
    ImportFrom,      // aliases...; the symbol is the module, with its leading dots
    Alias,           // name?; the symbol is what is imported
    Global,          // names...
    Nonlocal,        // names...
    Expr,            // value
    Pass,            //
    Break,           //
    Continue,        //
    BoolOp,          // values...
    NamedExpr,       // name, value
    BinOp,           // left, right
    UnaryOp,         // operand
    Lambda,          // parameters, body
    IfExp,           // body, test, else
    Dict,            // key?, value, key?, value...
    Set,             // elements...
    ListComp,        // element, clauses...
    SetComp,         // element, clauses...
    DictComp,        // key, value, clauses...
    GeneratorExp,    // element, clauses...
    Clause,          // target, iterable, conditions...
    Await,           // value
    Yield,           // value?
    YieldFrom,       // value
    Compare,         // left, comparisons...
    Comparison,      // right
    Call,            // callee, arguments... as written
    Keyword,         // value; with no symbol it is `**value`
    JoinedStr,       // strings...
    TemplateStr,     // strings...
    FormatString,    // texts and fields...; one quoted part, or a field's format. The symbol is its opening, like `rf"`
    FormatText,      //
    FormattedValue,  // value, text of `value=`?, format?
    Constant,        //
    Attribute,       // object
    Subscript,       // object, index
    Starred,         // value
    Name,            //
    List,            // elements...
    Tuple,           // elements...
    Slice,           // lower?, upper?, step?
    MatchValue,      // value
    MatchSingleton,  //
    MatchSequence,   // patterns...
    MatchMapping,    // key, pattern..., rest?
    MatchClass,      // class, patterns and keywords...
    MatchStar,       // name?
    MatchAs,         // pattern?, name?
    MatchOr,         // patterns...
};

/// A set of kinds. Asking it takes no branch.
class Syntaxes {
public:
    constexpr Syntaxes(std::initializer_list<Syntax> kinds) {
        for (const Syntax kind : kinds) members_[static_cast<std::size_t>(kind)] = true;
    }
    [[nodiscard]] constexpr bool has(Syntax kind) const { return members_[static_cast<std::size_t>(kind)]; }

private:
    std::array<bool, static_cast<std::size_t>(Syntax::MatchOr) + 1> members_{};
};

enum class Literal : std::uint8_t { none, boolean, ellipsis, integer, real, imaginary, string, bytes };
enum class ParameterKind : std::uint8_t { positional_only, positional, variadic, keyword_only, variadic_keywords };

struct AstNode {
    enum Flag : std::uint8_t {
        stored = 1,
        deleted = 2,
        parenthesised = 4,
        /// A Name that CPython's tree has as a plain string.
        binder = 8,
        is_async = 16,
        /// `except*`.
        starred = 32,
    };

    Syntax kind = Syntax::Group;
    /// An Operator, a Literal, a ParameterKind, or a field's conversion character.
    std::uint8_t detail = 0;
    std::uint8_t flags = 0;
    Symbol symbol{};
    Span span{};
    std::uint32_t first_child = 0;
    std::uint32_t child_count = 0;

    [[nodiscard]] bool has(int flag) const { return (flags & flag) != 0; }
    [[nodiscard]] bool is_target() const { return has(stored | deleted); }
    [[nodiscard]] Operator op() const { return static_cast<Operator>(detail); }
    /// `none` unless it applies an operator to two values.
    [[nodiscard]] Operator binary_op() const {
        static constexpr Syntaxes binary{Syntax::BinOp, Syntax::AugAssign, Syntax::Comparison};
        return static_cast<Operator>(detail * static_cast<int>(binary.has(kind)));
    }
    [[nodiscard]] Literal literal() const { return static_cast<Literal>(detail); }
    [[nodiscard]] ParameterKind parameter_kind() const { return static_cast<ParameterKind>(detail); }
};

/// Nodes lie in post-order, so a subtree is a run of ids that ends with its root and can be read without recursion.
class Ast {
public:
    AstNode& operator[](AstId id) { return nodes_[id]; }
    const AstNode& operator[](AstId id) const { return nodes_[id]; }
    [[nodiscard]] Syntax kind(AstId id) const { return nodes_[id].kind; }
    [[nodiscard]] std::span<const AstId> children(AstId id) const {
        return {children_.data() + nodes_[id].first_child, nodes_[id].child_count};
    }
    [[nodiscard]] AstId child(AstId id, std::size_t index) const { return children(id)[index]; }
    /// The module's statements, as a Group.
    [[nodiscard]] AstId root() const { return AstId{nodes_.size() - 1}; }
    /// One more than the highest index.
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }

    /// The lowest id in the subtree of `id`.
    [[nodiscard]] AstId first_in(AstId id) const {
        for (std::uint32_t index = 0; index < nodes_[id].child_count;) {
            // Children are made in order, so the first that is there has it.
            const AstId first = children_[nodes_[id].first_child + index++];
            if (first) id = first, index = 0;
        }
        return id;
    }

    [[gnu::always_inline, gnu::flatten]] AstId add(Syntax kind, Span span, std::span<const AstId> children) {
        const auto first = static_cast<std::uint32_t>(children_.size());
        children_.append(children);
        const AstId id = nodes_.extend(1);
        new (&nodes_[id]) AstNode{kind, 0, 0, {}, span, first, static_cast<std::uint32_t>(children.size())};
        return id;
    }
    void reserve(std::size_t nodes) {
        nodes_.reserve(nodes);
        children_.reserve(nodes + (nodes / 4));
    }
    void truncate(std::size_t size) { nodes_.truncate(size); }

private:
    Table<AstId, AstNode> nodes_;
    Buffer<AstId> children_;
};

constexpr bool is_definition(Syntax kind) { return kind == Syntax::FunctionDef || kind == Syntax::ClassDef; }

/// The string that a statement consists of, if it does.
inline AstId docstring_in(const Ast& ast, AstId statement) {
    const AstId value = ast.kind(statement) == Syntax::Expr ? ast.child(statement, 0) : AstId{};
    return ast.kind(value) == Syntax::Constant && ast[value].literal() == Literal::string ? value : AstId{};
}

/// A definition's own span leaves out its decorators; this has them.
inline Span whole_span(const Ast& ast, AstId node) {
    return {ast[is_definition(ast.kind(node)) ? ast.child(node, 0) : node].span.begin, ast[node].span.end};
}

}  // namespace graft::py
