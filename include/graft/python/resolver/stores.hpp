#pragma once

#include <graft/python/resolver/terms.hpp>

namespace graft::py {

/// Records in a Summary each way in which code sets a name or a field, or changes the object in one.
class Stores {
protected:
    /// Owners of a store, besides the classes' indexes.
    static constexpr std::uint32_t module = UINT32_MAX;
    static constexpr std::uint32_t foreign = UINT32_MAX - 1;

    /// What an identifier says of the object that it is applied to.
    enum class Role : std::uint8_t { none, setter, field_table, hook, mutator, weights, inspector, getter, hands_on };

    struct Context {
        /// The class that `self`, or a name bound here, belongs to.
        std::uint32_t owner = module;
        /// The function whose body this is; none in a class or the module.
        AstId scope{};
        Terms::Setting at{};
    };

    Stores(const Source& source, std::string path) : source_(source), ast_(source.ast), terms_(source, summary_) {
        summary_.path = std::move(path);
        summary_.arena = std::make_unique<std::pmr::monotonic_buffer_resource>(source.symbols.size() * 8);
        recorded_.reserve(source.symbols.size());
        order_.reserve(source.symbols.size());
        aliases_.reserve(source.symbols.size());
        roles_.reserve(source.symbols.size());
        const auto give = [&](Role role, std::initializer_list<std::string_view> names) {
            for (const std::string_view name : names) {
                if (const Symbol symbol = source.symbols.find(name)) roles_.at(symbol) = role;
            }
        };
        give(Role::setter, {"setattr", "delattr", "__setattr__", "__delattr__", "add_module", "register_module",
                            "set_submodule", "register_buffer", "register_parameter", "insert_child_to_cell"});
        give(Role::field_table, {"__dict__", "_modules", "_cells", "vars"});
        give(Role::hook,
             {"register_forward_hook", "register_forward_pre_hook", "register_backward_hook",
              "register_full_backward_hook", "register_full_backward_pre_hook", "register_backward_pre_hook"});
        give(Role::mutator, {"append", "insert", "extend", "pop", "update", "clear", "__setitem__", "__delitem__"});
        give(Role::getter, {"getattr", "get_submodule"});
        give(Role::hands_on,
             {"to", "to_empty", "to_float", "type", "float", "double", "half", "bfloat16", "cpu", "cuda", "train",
              "eval", "set_train", "requires_grad_", "apply", "modules", "named_modules", "cells_and_names"});
        give(Role::weights, {"weight", "bias"});
        give(Role::inspector, {"len", "enumerate", "zip", "reversed", "isinstance"});
    }

    [[nodiscard]] Role role_of(AstId node) const { return roles_[ast_[node].symbol]; }
    [[nodiscard]] bool is_self(AstId node, const Context& context) const {
        return context.at.self && ast_.kind(node) == Syntax::Name && ast_[node].symbol == context.at.self;
    }
    Identifier keep_name(AstId node) { return terms_.keep_name(node); }

    void record(std::uint32_t owner, Identifier name, const Term& term = {}) {
        order_.push_back({(std::uint64_t{owner} << 32) | name.hash(), recorded_.size()});
        recorded_.push_back({name, term});
    }

    /// Gives each owner its stores, sorted by name, and lists the aliases among them.
    void deliver() {
        std::sort(order_.begin(), order_.end(), [&](Place a, Place b) {
            return a.rank != b.rank ? a.rank < b.rank : recorded_[a.index].name < recorded_[b.index].name;
        });
        summary_.stores.reserve(order_.size());
        for (const Place place : order_) summary_.stores.push_back(recorded_[place.index]);
        const std::span<const Assignment> all = summary_.stores;
        for (std::size_t next = 0; next < all.size(); ++next) {
            const auto owner = static_cast<std::uint32_t>(order_[next].rank >> 32);
            std::span<const Assignment>& list = list_of(owner);
            list = all.subspan(next - list.size(), list.size() + 1);
        }
        for (const Assignment& each : all.first(all.size() - summary_.globals.size() - summary_.foreign_stores.size()))
            add_alias(each.name, each.term, true);
        for (const Assignment& each : summary_.globals) {
            if (!each.name.text().starts_with('@')) add_alias(each.name, each.term, true);
        }
        summary_.aliases = {aliases_.begin(), aliases_.end()};
    }

    /// `value` is none if it is not known.
    void store(AstId target, AstId value, const Context& context) {
        const AstNode& node = ast_[target];
        if (node.kind == Syntax::Attribute) {
            set_field(ast_.child(target, 0), keep_name(target), value, context);
        } else if (node.kind == Syntax::Subscript) {
            change_items(ast_.child(target, 0), context);
        } else if (node.kind == Syntax::Name) {
            self_bindings_ += node.symbol == context.at.self ? 1 : 0;
            if (context.at.function)
                terms_.bind(node.symbol, context.at.function, context.scope, context.scope ? value : AstId{});
            if (!context.scope) defer({Does::assign, context.owner, keep_name(target), value, context});
        }
    }

    void add_base(AstId base, const Context& context) { defer({Does::derive, context.owner, {}, base, context}); }
    void change_items(AstId container, const Context& context) { defer({Does::change, {}, {}, container, context}); }

    /// `setattr(object, name, value)`, `object.add_module(name, value)` and the like.
    void call_setter(AstId call, const Context& context) {
        const AstId callee = ast_.child(call, 0);
        const std::string_view setter = source_.name_of(callee);
        auto arguments = ast_.children(call).subspan(1);
        const bool object_first = ast_.kind(callee) != Syntax::Attribute || setter.ends_with("attr") ||
                                  (setter == "__setattr__" && arguments.size() == 3);
        if (object_first && arguments.empty()) return;
        const AstId object = object_first ? arguments[0] : ast_.child(callee, 0);
        arguments = arguments.subspan(object_first ? 1 : 0);
        const std::string_view name = arguments.empty() ? std::string_view{} : string_text(source_, arguments[0]);
        if (name.empty() || name != last_part(name)) return set_any_field(object, context);
        set_field(object, terms_.keep(name), arguments.size() > 1 ? arguments[1] : AstId{}, context);
    }

    void set_any_field(AstId object, const Context& context) {
        if (is_self(object, context)) return (void)(summary_.classes[context.owner].open = true);
        sets_any_field_ = true;
        set_field(object, any_name, {}, context);
    }

    /// What calling this layer does is no longer what its class says.
    void alter(AstId layer, const Context& context) {
        if (is_self(layer, context)) return;
        // Any other field or variable may hold the same layer.
        summary_.alters_layers = true;
        if (ast_.kind(layer) == Syntax::Name) record(foreign, keep_name(layer));
        reconfigure(layer, context);
    }

    /// Finishes the stores of an outermost function, whose locals are now known.
    void flush() {
        while (!pending_.empty()) finish(pending_.pop_back());
    }

    const Source& source_;
    const Ast& ast_;
    Summary summary_;
    Terms terms_;
    bool sets_any_field_ = false;
    /// How many stores there have been to the `self` of their method.
    std::size_t self_bindings_ = 0;

private:
    enum class Does : std::uint8_t { assign, derive, change };
    struct Pending {
        Does does;
        std::uint32_t owner;
        Identifier name;
        AstId value;
        Context context;
    };
    struct Place {
        /// The owner, and the hash of the name.
        std::uint64_t rank;
        std::size_t index;
    };

    std::span<const Assignment>& list_of(std::uint32_t owner) {
        if (owner == module) return summary_.globals;
        return owner == foreign ? summary_.foreign_stores : summary_.classes[owner].fields;
    }

    void add_alias(Identifier name, const Term& term, bool is_whole) {
        if (term.parts != nullptr) {
            for (const Assignment& part : term.parts->items) add_alias(name, part.term, false);
        }
        if (term.is == Term::Is::function || term.is == Term::Is::number) return;
        const bool is_import = term.is == Term::Is::import;
        const std::string_view target = summary_.last_name(term);
        if (target.empty() || target == name.text()) return;
        const Summary::Alias alias{name, Symbols::hash(target),
                                   is_whole && (is_import || term.is == Term::Is::reference)};
        if (aliases_.empty() || aliases_.back() != alias) aliases_.push_back(alias);
    }

    void set_field(AstId object, Identifier field, AstId value, const Context& context) {
        const std::string_view name = field.text();
        if (is_self(object, context)) {
            summary_.classes[context.owner].open |= name == "__class__";
            return defer({Does::assign, context.owner, field, value, context});
        }
        defer({Does::assign, foreign, field, object, context});
        // A layer whose weights were replaced is still that layer.
        if (name == "weight" || name == "bias") return;
        is_entry(name) || name == "__class__" ? alter(object, context) : reconfigure(object, context);
    }

    void reconfigure(AstId layer, const Context& context) {
        if (ast_.kind(layer) != Syntax::Attribute) return change_items(layer, context);
        record(is_self(ast_.child(layer, 0), context) ? context.owner : foreign, keep_name(layer));
    }

    void defer(const Pending& each) { each.context.at.function ? pending_.push_back(each) : finish(each); }

    void finish(const Pending& each) {
        if (each.does == Does::change) return finish_change(each.value, each.context);
        const Term term = terms_.of(each.value, each.context.at);
        if (each.does == Does::assign) return record(each.owner, each.name, term);
        // A base that cannot be traced keeps its last name: it may be any class of that name.
        const bool traced = term.is == Term::Is::reference && !last_part(term.path).starts_with('@');
        const AstId origin = terms_.through_locals(each.value, each.context.at);
        const std::string_view name =
            last_part(source_.name_of(ast_.kind(origin) == Syntax::Alias ? origin : each.value));
        summary_.classes[each.owner].bases.push_back(traced ? term : Term{.path = terms_.keep(name)});
    }

    void finish_change(AstId container, const Context& context) {
        for (int steps = 0; steps < 8; ++steps) {
            container = terms_.through_locals(container, context.at);
            if (ast_.kind(container) == Syntax::Subscript) container = ast_.child(container, 0);
        }
        if (ast_.kind(container) == Syntax::Call) {
            const std::string_view callee = source_.name_of(ast_.child(container, 0));
            summary_.open |= callee == "globals";
            if (callee == "vars" && ast_[container].child_count == 2) set_any_field(ast_.child(container, 1), context);
        } else if (ast_.kind(container) == Syntax::Attribute && role_of(container) == Role::field_table) {
            set_any_field(ast_.child(container, 0), context);
        } else if (ast_.kind(container) == Syntax::Attribute && !is_self(ast_.child(container, 0), context)) {
            summary_.changed_containers.push_back(source_.symbols.hash_of(ast_[container].symbol));
        }
    }

    SideTable<Symbol, Role> roles_;
    Buffer<Pending> pending_;
    Buffer<Assignment> recorded_;
    Buffer<Place> order_;
    Buffer<Summary::Alias> aliases_;
};

}  // namespace graft::py
