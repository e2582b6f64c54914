#pragma once

#include <graft/python/resolver/summary.hpp>
#include <graft/support/text.hpp>

namespace graft::py {

/// The parameter in which a function of a class body gets the instance, if it has one.
inline AstId self_parameter(const Source& source, AstId function) {
    const Ast& ast = source.ast;
    for (const AstId decorator : ast.children(ast.child(function, 0))) {
        if (source.name_of(decorator) == "staticmethod" || source.name_of(decorator) == "classmethod") return {};
    }
    const auto parameters = ast.children(ast.child(function, 3));
    return !parameters.empty() && ast[parameters[0]].parameter_kind() <= ParameterKind::positional ? parameters[0]
                                                                                                   : AstId{};
}

/// Makes the Summary of a module in one pass over its syntax, from the last node to the first.
class Survey {
public:
    Survey(const Source& source, std::string path) : source_(source), ast_(source.ast) {
        summary_.path = std::move(path);
        local_to_.reserve(source.symbols.size());
        for (const std::string_view name : {"setattr", "delattr", "__setattr__", "add_module", "register_module",
                                            "register_buffer", "register_parameter", "insert_child_to_cell"}) {
            if (const Symbol symbol = source.symbols.find(name)) roles_.at(symbol) = Role::setter;
        }
        for (const std::string_view name : {"__dict__", "_modules", "_cells"}) {
            if (const Symbol symbol = source.symbols.find(name)) roles_.at(symbol) = Role::field_table;
        }
        for (const std::string_view name :
             {"register_forward_hook", "register_forward_pre_hook", "register_full_backward_hook"}) {
            if (const Symbol symbol = source.symbols.find(name)) roles_.at(symbol) = Role::hook;
        }
    }

    Summary run() && {
        scan(ast_.root(), {});
        const auto by_name = [](const Assignment& a, const Assignment& b) { return a.name < b.name; };
        for (const Pending& each : pending_) {
            const Term term = term_of(each.value, each.function);
            if (each.name.empty()) {
                summary_.classes[each.owner].bases.push_back(term.is == Term::Is::reference ? term
                                                                                            : local_base(each.value));
            } else {
                list_of(each.owner).push_back({each.name, term});
            }
        }
        for (Summary::Class& each : summary_.classes) {
            std::sort(each.fields.begin(), each.fields.end(), by_name);
            each.open |= sets_any_field_;
        }
        std::sort(summary_.globals.begin(), summary_.globals.end(), by_name);
        std::sort(summary_.classes.begin(), summary_.classes.end(),
                  [](const auto& a, const auto& b) { return a.offset < b.offset; });
        for (Symbol symbol{1}; symbol.index < source_.symbols.size(); ++symbol.index)
            summary_.add_identifier(source_.symbols.hash_of(symbol));
        return std::move(summary_);
    }

private:
    enum class Role : std::uint8_t { none, setter, field_table, hook };
    static constexpr std::size_t module = SIZE_MAX;
    static constexpr std::size_t foreign = SIZE_MAX - 1;

    struct Context {
        /// The class that `self`, or a name bound here, belongs to.
        std::size_t owner = module;
        bool binds_locals = false;
        Symbol self{};
        /// The outermost function around.
        AstId function{};
    };
    /// Its term waits until all the locals of its function are known. With no name it is a base class.
    struct Pending {
        std::size_t owner;
        std::string_view name;
        AstId value;
        AstId function;
    };

    std::vector<Assignment>& list_of(std::size_t owner) {
        if (owner == module) return summary_.globals;
        return owner == foreign ? summary_.foreign_stores : summary_.classes[owner].fields;
    }

    std::string_view keep(std::string_view text) {
        char* copy = static_cast<char*>(summary_.texts->allocate(text.size() + 1, 1));
        return {copy, std::copy(text.begin(), text.end(), copy)};
    }
    std::string_view keep(Symbol symbol) { return keep(source_.symbols[symbol]); }

    void scan(AstId root, const Context& context) {
        if (!root) return;
        for (AstId id = root, first = ast_.first_in(root); id >= first; --id.index) {
            const AstNode& node = ast_[id];
            if (node.has(AstNode::stored | AstNode::deleted)) {
                store(id, {}, context);
            } else if (node.kind == Syntax::Call) {
                if (roles_[ast_[ast_.child(id, 0)].symbol] != Role::none) special_call(id, context);
            } else if (node.kind == Syntax::Attribute) {
                if (roles_[node.symbol] == Role::field_table && is_self(ast_.child(id, 0), context))
                    summary_.classes[context.owner].open = true;
            } else if (node.kind <= Syntax::Global && statement(id, context)) {
                id = ast_.first_in(id);
            }
        }
    }

    /// Returns whether it has dealt with the whole subtree.
    bool statement(AstId id, const Context& context) {
        const auto children = ast_.children(id);
        switch (ast_.kind(id)) {
            case Syntax::FunctionDef: function(id, context); return true;
            case Syntax::ClassDef: definition(id, context); return true;
            case Syntax::Import:
            case Syntax::ImportFrom:
                if (context.binds_locals || context.owner != module) return false;
                for (const AstId alias : children) import(id, alias);
                return true;
            case Syntax::Global:
                for (const AstId name : children) summary_.globals.push_back({keep(ast_[name].symbol), {}});
                return true;
            case Syntax::Assign:
            case Syntax::AnnAssign:
                if (!children.back()) return true;
                for (const AstId target : children.first(ast_.kind(id) == Syntax::Assign ? children.size() - 1 : 1)) {
                    const bool is_attribute = ast_.kind(target) == Syntax::Attribute;
                    if (is_attribute || ast_.kind(target) == Syntax::Name) store(target, children.back(), context);
                    if (ast_.kind(target) != Syntax::Name) scan(is_attribute ? ast_.child(target, 0) : target, context);
                }
                scan(children.back(), context);
                return true;
            default: return false;
        }
    }

    void function(AstId id, const Context& outer) {
        store(ast_.child(id, 1), {}, outer);
        const AstId self = outer.owner != module && !outer.binds_locals ? self_parameter(source_, id) : AstId{};
        const Context inner{outer.owner, true, self ? ast_[ast_.child(self, 0)].symbol : Symbol{},
                            outer.function ? outer.function : id};
        const std::string_view name = source_.name_of(ast_.child(id, 1));
        if (self && (name == "__setattr__" || name == "__getattribute__")) summary_.classes[outer.owner].open = true;
        for (const AstId parameter : ast_.children(ast_.child(id, 3))) store(ast_.child(parameter, 0), {}, inner);
        scan(ast_.child(id, 5), inner);
    }

    void definition(AstId id, const Context& outer) {
        const AstId name = ast_.child(id, 1);
        store(name, id, outer);
        const Context inner{summary_.classes.size(), false, {}, outer.function};
        summary_.classes.push_back({keep(ast_[name].symbol), ast_[id].span.begin});
        for (const AstId base : ast_.children(ast_.child(id, 3))) {
            const AstId generic = ast_.kind(base) == Syntax::Subscript ? ast_.child(base, 0) : base;
            if (ast_.kind(base) != Syntax::Keyword) pending_.push_back({inner.owner, {}, generic, outer.function});
        }
        scan(ast_.child(id, 4), inner);
    }

    void import(AstId statement, AstId alias) {
        const AstId bound = ast_.child(alias, 0);
        Term term{.is = Term::Is::import, .offset = ast_[alias].span.begin};
        if (ast_.kind(statement) == Syntax::ImportFrom) {
            term.path = keep(ast_[statement].symbol);
            term.detail = keep(ast_[alias].symbol);
        } else {
            term.path = keep(ast_[bound].span.begin == term.offset ? ast_[bound].symbol : ast_[alias].symbol);
        }
        bound ? summary_.globals.push_back({keep(ast_[bound].symbol), term}) : summary_.star_imports.push_back(term);
    }

    [[nodiscard]] bool is_self(AstId node, const Context& context) const {
        return context.self && ast_.kind(node) == Syntax::Name && ast_[node].symbol == context.self;
    }

    void store(AstId target, AstId value, const Context& context) {
        const AstNode& node = ast_[target];
        if (node.kind == Syntax::Attribute) {
            set_field(ast_.child(target, 0), source_.symbols[node.symbol], value, context);
        } else if (node.kind == Syntax::Name) {
            // Within a function, a name may be bound several times; any one binding makes it local.
            if (context.function) locals_.push_back({node.symbol, context.function});
            if (!context.binds_locals) pending_.push_back({context.owner, keep(node.symbol), value, context.function});
        }
    }

    void set_field(AstId object, std::string_view name, AstId value, const Context& context) {
        if (is_self(object, context)) return pending_.push_back({context.owner, keep(name), value, context.function});
        pending_.push_back({foreign, keep(name), object, context.function});
        // A layer whose weights were replaced is still that layer.
        if (name != "weight" && name != "bias") reconfigure(object, context);
    }

    void reconfigure(AstId layer, const Context& context) {
        if (ast_.kind(layer) != Syntax::Attribute) return;
        pending_.push_back(
            {is_self(ast_.child(layer, 0), context) ? context.owner : foreign, keep(ast_[layer].symbol), {}, {}});
    }

    void special_call(AstId call, const Context& context) {
        const AstId callee = ast_.child(call, 0);
        const bool is_method = ast_.kind(callee) == Syntax::Attribute;
        const Role role = roles_[ast_[callee].symbol];
        if (role == Role::hook && is_method) reconfigure(ast_.child(callee, 0), context);
        auto arguments = ast_.children(call).subspan(1);
        if (role != Role::setter || arguments.empty()) return;
        const bool object_first = !is_method || (source_.name_of(callee) == "__setattr__" && arguments.size() == 3);
        const AstId object = object_first ? arguments[0] : ast_.child(callee, 0);
        arguments = arguments.subspan(object_first ? 1 : 0);
        const std::string_view name = arguments.empty() ? std::string_view{} : literal(arguments[0]);
        if (name.size() > 2 && (name[0] == '"' || name[0] == '\'')) {
            set_field(object, name.substr(1, name.size() - 2), arguments.size() > 1 ? arguments[1] : AstId{}, context);
        } else {
            (is_self(object, context) ? summary_.classes[context.owner].open : sets_any_field_) = true;
        }
    }

    [[nodiscard]] std::string_view literal(AstId node) const {
        const bool negated = ast_.kind(node) == Syntax::UnaryOp && ast_[node].op() == Operator::minus;
        const std::string_view text = source_.text_of(node);
        const bool plain = ast_.kind(negated ? ast_.child(node, 0) : node) == Syntax::Constant && text.size() < 64 &&
                           text.find_first_of("\r\n\\ (") == std::string_view::npos;
        return plain ? text : std::string_view{};
    }

    /// Empty unless the node is a dotted name that starts with a global.
    std::string_view dotted(AstId node, AstId function) {
        scratch_.clear();
        for (; ast_.kind(node) == Syntax::Attribute && scratch_.size() < 256; node = ast_.child(node, 0)) {
            scratch_.insert(0, source_.name_of(node)).insert(0, 1, '.');
        }
        if (ast_.kind(node) != Syntax::Name || is_local(ast_[node].symbol, function)) return {};
        return keep(scratch_.insert(0, source_.name_of(node)));
    }

    // Both lists are in the order of the scan, so the locals of each function are marked once, when it comes up.
    bool is_local(Symbol name, AstId function) {
        if (!function) return false;
        for (; marked_ < locals_.size() && locals_[marked_].function >= function; ++marked_) {
            local_to_.at(locals_[marked_].name) = locals_[marked_].function;
        }
        return local_to_[name] == function;
    }

    /// An unknown term that still has the base's last name.
    Term local_base(AstId node) { return {.path = keep(ast_[node].symbol)}; }

    Term term_of(AstId value, AstId function) {
        if (!value) return {};
        const AstNode& node = ast_[value];
        switch (node.kind) {
            case Syntax::ClassDef: return {.is = Term::Is::definition, .offset = node.span.begin};
            case Syntax::Constant:
                if (node.literal() == Literal::none) return {.is = Term::Is::none};
                return {.sort = node.literal() == Literal::integer || node.literal() == Literal::real ? Sort::number
                                                                                                      : Sort::other};
            case Syntax::List:
            case Syntax::Tuple:
            case Syntax::Dict:
            case Syntax::Set: return {.sort = Sort::other};
            case Syntax::IfExp: return either(ast_.child(value, 0), ast_.child(value, 2), function);
            case Syntax::Call: return call(value, function);
            default: break;
        }
        const std::string_view path = dotted(value, function);
        return {.is = path.empty() ? Term::Is::unknown : Term::Is::reference, .offset = node.span.begin, .path = path};
    }

    /// Not known, but it keeps the callee of either arm, which may tell its sort.
    Term either(AstId a, AstId b, AstId function) {
        const Term first = term_of(a, function);
        const Term second = term_of(b, function);
        return {.sort = first.sort | second.sort,
                .detail = first.is == Term::Is::call    ? first.path
                          : second.is == Term::Is::call ? second.path
                                                        : second.detail};
    }

    Term call(AstId node, AstId function) {
        const std::string_view path = dotted(ast_.child(node, 0), function);
        if (path.empty()) return {};
        scratch_.clear();
        for (const AstId argument : ast_.children(node).subspan(1)) {
            const bool is_keyword = ast_.kind(argument) == Syntax::Keyword;
            if (ast_.kind(argument) == Syntax::Starred || (is_keyword && !ast_[argument].symbol))
                return {.detail = path};
            if (is_keyword) scratch_ += source_.name_of(argument);
            ((scratch_ += '=') += literal(is_keyword ? ast_.child(argument, 0) : argument)) += '\n';
        }
        return {.is = Term::Is::call, .offset = ast_[node].span.begin, .path = path, .detail = keep(scratch_)};
    }

    struct Local {
        Symbol name;
        AstId function;
    };

    const Source& source_;
    const Ast& ast_;
    Summary summary_;
    SideTable<Symbol, Role> roles_;
    Buffer<Pending> pending_;
    Buffer<Local> locals_;
    SideTable<Symbol, AstId> local_to_;
    std::size_t marked_ = 0;
    std::string scratch_;
    bool sets_any_field_ = false;
};

}  // namespace graft::py
