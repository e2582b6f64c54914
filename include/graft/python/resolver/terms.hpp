#pragma once

#include <graft/python/resolver/summary.hpp>
#include <graft/support/text.hpp>

namespace graft::py {

/// The text of a constant, a negative number or a tuple of those. Empty for anything else.
inline std::string_view literal_text(const Source& source, AstId node) {
    const Ast& ast = source.ast;
    const auto is_constant = [&](AstId each) {
        const bool negated = ast.kind(each) == Syntax::UnaryOp && ast[each].op() == Operator::minus;
        return ast.kind(negated ? ast.child(each, 0) : each) == Syntax::Constant;
    };
    const auto elements = ast.children(node);
    if (ast.kind(node) == Syntax::Tuple ? !std::all_of(elements.begin(), elements.end(), is_constant)
                                        : !is_constant(node))
        return {};
    const std::string_view text = source.text_of(node);
    const auto breaks = [](char c) { return c == '\r' || c == '\n' || c == '\\'; };
    return text.size() < 64 && std::none_of(text.begin(), text.end(), breaks) ? text : std::string_view{};
}

/// The characters of a plainly written string. Empty for anything else.
inline std::string_view string_text(const Source& source, AstId node) {
    const std::string_view text = literal_text(source, node);
    const bool plain =
        text.size() > 2 && (text[0] == '"' || text[0] == '\'') && text.find(text[0], 1) == text.size() - 1;
    return plain ? text.substr(1, text.size() - 2) : std::string_view{};
}

/// Calls `visit(keyword, literal)` for the arguments of a call, as Meaning::Argument has them.
template <class Visit>
void for_each_argument(const Source& source, AstId call, Visit visit) {
    const Ast& ast = source.ast;
    for (const AstId argument : ast.children(call).subspan(1)) {
        const bool is_keyword = ast.kind(argument) == Syntax::Keyword;
        if (ast.kind(argument) == Syntax::Starred || (is_keyword && !ast[argument].symbol)) {
            visit(any_name, std::string_view{});
        } else {
            visit(is_keyword ? source.name_of(argument) : std::string_view{},
                  literal_text(source, is_keyword ? ast.child(argument, 0) : argument));
        }
    }
}

/// Turns expressions into Terms, looking through the local variables that are bound just once.
class Terms {
public:
    /// Where an expression stands.
    struct Setting {
        /// The outermost function around it, all of whose locals must have been bound.
        AstId function{};
        Symbol self{};
    };

    Terms(const Source& source, Summary& summary) : source_(source), ast_(source.ast), summary_(summary) {
        locals_.reserve(source.symbols.size());
        kept_.reserve(source.symbols.size());
    }

    /// Room in the summary, for the caller to fill in.
    template <class T>
    std::span<T> room(std::size_t count) {
        return {std::pmr::polymorphic_allocator<>{summary_.arena.get()}.allocate_object<T>(count), count};
    }
    template <class T>
    std::span<const T> keep_all(std::span<const T> items) {
        const std::span<T> copy = room<T>(items.size());
        std::uninitialized_copy(items.begin(), items.end(), copy.begin());
        return copy;
    }
    std::string_view keep(std::string_view text) {
        char* const copy = room<char>(text.size() + 1).data();
        return {copy, std::copy(text.begin(), text.end(), copy)};
    }
    Identifier keep_name(AstId node) {
        const Symbol symbol = ast_[node].symbol;
        const std::string_view name = source_.symbols[symbol];
        if (kept_[symbol] == nullptr) kept_.at(symbol) = keep(name).data();
        return {{kept_[symbol], name.size()}, symbol ? source_.symbols.hash_of(symbol) : Symbols::hash({})};
    }

    /// `value` is an expression, an import's Alias or none; `scope` is the innermost function.
    void bind(Symbol name, AstId function, AstId scope, AstId value) {
        Local& local = locals_.at(name);
        local = {function, scope, local.function == function ? AstId{} : value};
    }

    [[nodiscard]] bool is_local(AstId name, Setting at) const {
        return at.function && locals_[ast_[name].symbol].function == at.function;
    }

    /// What a local always is, or else the node itself.
    [[nodiscard]] AstId through_locals(AstId node, Setting at) const {
        for (int steps = 0; steps < max_depth && ast_.kind(node) == Syntax::Name && is_local(node, at); ++steps) {
            const Local local = locals_[ast_[node].symbol];
            if (!local.value || node > local.scope || ast_[node].span.begin < ast_[local.scope].span.begin) break;
            node = local.value;
        }
        return node;
    }

    /// A function's import counts as a global, under this name that no code can write.
    [[nodiscard]] static std::string hidden_name(AstId alias) { return concat('@', alias.index); }

    Term of(AstId value, Setting at, int depth = 0) {
        if (!value || depth == max_depth) return {};
        const AstId id = through_locals(value, at);
        const AstNode& node = ast_[id];
        switch (node.kind) {
            case Syntax::ClassDef: return {.is = Term::Is::definition, .offset = node.span.begin};
            case Syntax::Constant:
            case Syntax::UnaryOp: return constant(id);
            case Syntax::List:
            case Syntax::Tuple:
            case Syntax::Dict:
            case Syntax::Set: return {.sort = Sort::other};
            case Syntax::IfExp:
                return either(of(ast_.child(id, 0), at, depth + 1), of(ast_.child(id, 2), at, depth + 1));
            // What becomes of a container while a local holds it is not followed.
            case Syntax::Call: return call(id, at, id == value ? depth : max_depth - 1);
            default: break;
        }
        const std::string_view path = dotted(id, at);
        return {.is = path.empty() ? Term::Is::unknown : Term::Is::reference, .offset = node.span.begin, .path = path};
    }

    /// Null unless each of these values may be a new layer.
    const Parts* results(std::span<const AstId> values, Setting at) {
        const auto may_construct = [&](AstId value) {
            const AstId made = value ? through_locals(value, at) : AstId{};
            if (ast_.kind(made) != Syntax::Call) return false;
            const AstId callee = ast_.child(made, 0);

            return ast_.kind(callee) == Syntax::Name || is_method(callee, at) ||
                   (ast_.kind(callee) == Syntax::Attribute && is_capitalised(source_.name_of(callee)));
        };
        if (!std::all_of(values.begin(), values.end(), may_construct)) return nullptr;
        return parts(values.size(), false, [&](std::size_t index) { return Assignment{{}, of(values[index], at)}; });
    }

private:
    static constexpr int max_depth = 8;

    struct Local {
        AstId function;
        AstId scope;
        AstId value;
    };

    [[nodiscard]] bool is_method(AstId callee, Setting at) const {
        return at.self && ast_.kind(callee) == Syntax::Attribute && ast_.kind(ast_.child(callee, 0)) == Syntax::Name &&
               ast_[ast_.child(callee, 0)].symbol == at.self;
    }

    /// Empty unless the node is a dotted name that starts with a global.
    std::string_view dotted(AstId node, Setting at) {
        std::array<std::string_view, 16> parts;
        std::size_t count = 0;
        for (node = through_locals(node, at); ast_.kind(node) == Syntax::Attribute && count < parts.size();
             node = through_locals(ast_.child(node, 0), at)) {
            parts[count++] = source_.name_of(node);
        }
        const bool is_import = ast_.kind(node) == Syntax::Alias;
        if (!is_import && (ast_.kind(node) != Syntax::Name || is_local(node, at))) return {};
        if (!is_import && count == 0) return keep_name(node).text();
        is_import ? scratch_ = hidden_name(node) : scratch_ = source_.name_of(node);
        while (count > 0) (scratch_ += '.') += parts[--count];
        return keep(scratch_);
    }

    Term constant(AstId id) {
        const AstNode& node = ast_[ast_.kind(id) == Syntax::UnaryOp ? ast_.child(id, 0) : id];
        if (node.kind != Syntax::Constant || (ast_.kind(id) == Syntax::UnaryOp && ast_[id].op() != Operator::minus))
            return {};
        if (node.literal() == Literal::none) return {.is = Term::Is::none};
        if (node.literal() != Literal::integer && node.literal() != Literal::real) return {.sort = Sort::other};
        return {Term::Is::number, Sort::number, node.span.begin, keep(literal_text(source_, id))};
    }

    /// Not known, but it keeps the callee of either arm, which may tell its sort.
    static Term either(const Term& first, const Term& second) {
        const auto callee = [](const Term& term) {
            return term.is == Term::Is::call ? term.path : term.is == Term::Is::unknown ? term.detail : "";
        };
        return {.sort = first.sort | second.sort, .detail = callee(first).empty() ? callee(second) : callee(first)};
    }

    Term call(AstId node, Setting at, int depth) {
        const AstId callee = ast_.child(node, 0);
        if (is_method(callee, at)) return {.is = Term::Is::method_call, .path = keep_name(callee).text()};
        const std::string_view path = dotted(callee, at);
        if (path.empty()) return {};
        scratch_.clear();
        for_each_argument(source_, node, [&](std::string_view keyword, std::string_view literal) {
            (((scratch_ += keyword) += '=') += literal) += '\n';
        });
        Term term{.is = Term::Is::call, .offset = ast_[node].span.begin, .path = path, .detail = keep(scratch_)};
        if (depth + 1 < max_depth) term.parts = children(ast_.children(node).subspan(1), at, depth + 1);
        return term;
    }

    /// Of `C(a, b)`, `C([a, b])`, `C({"k": a})` or `C(OrderedDict([("k", a)]))`.
    const Parts* children(std::span<const AstId> items, Setting at, int depth) {
        AstId only = items.size() == 1 ? items[0] : AstId{};
        const bool ordered = ast_.kind(only) == Syntax::Call && ast_[only].child_count == 2 &&
                             source_.name_of(ast_.child(only, 0)) == "OrderedDict";
        if (ordered) only = ast_.child(only, 1);
        const bool is_dict = ast_.kind(only) == Syntax::Dict;
        const bool displayed = is_dict || ast_.kind(only) == Syntax::List || ast_.kind(only) == Syntax::Tuple;
        if (displayed) items = ast_.children(only);
        const auto any = [&](Syntax kind) {
            return std::any_of(items.begin(), items.end(), [&](AstId each) { return ast_.kind(each) == kind; });
        };
        if (any(Syntax::Starred) || any(Syntax::Keyword) || !(ordered ? displayed : any(Syntax::Call))) return nullptr;

        bool keys_known = true;
        const Parts* found = parts(items.size() / (is_dict ? 2 : 1), displayed, [&](std::size_t index) -> Assignment {
            if (!is_dict && !ordered) return {{}, of(items[index], at, depth)};
            const auto pair = is_dict ? items.subspan(index * 2, 2) : ast_.children(items[index]);
            const bool is_pair = (is_dict || ast_.kind(items[index]) == Syntax::Tuple) && pair.size() == 2 && pair[0];
            const std::string_view key = is_pair ? string_text(source_, pair[0]) : std::string_view{};
            keys_known &= !key.empty();
            return {keep(key), is_pair ? of(pair[1], at, depth) : Term{}};
        });
        return keys_known ? found : nullptr;
    }

    template <class Make>
    const Parts* parts(std::size_t count, bool displayed, Make make) {
        const std::span<Assignment> items = room<Assignment>(count);
        for (std::size_t index = 0; index < count; ++index) std::construct_at(&items[index], make(index));
        return std::construct_at(room<Parts>(1).data(), Parts{items, displayed});
    }

    const Source& source_;
    const Ast& ast_;
    Summary& summary_;
    SideTable<Symbol, Local> locals_;
    SideTable<Symbol, const char*> kept_;
    std::string scratch_;
};

}  // namespace graft::py
