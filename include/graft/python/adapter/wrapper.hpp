#pragma once

#include <graft/python/adapter/imports.hpp>

namespace graft::py {

/// A name of the form `decorator(function)`, both dotted. The decorator is applied once, after the module's imports,
/// for code that a framework compiles and that could not apply it itself.
class Wrapper {
public:
    /// The assignments that edits have added, by the name that they stand for.
    using Made = SideTable<Symbol, NodeId>;

    static bool names_one(std::string_view path) { return path.ends_with(')'); }

    /// Nothing if the imports that it needs are conditional.
    static std::optional<Wrapper> find(const Program& program, Symbol name, NodeId user) {
        while (program.block_of(user) != program.body()) user = program.owner(program.block_of(user));
        const Wrapper wrapper{name, user};
        for (const std::size_t part : {0, 1}) {
            const std::optional<Route> route = wrapper.route(program, part);
            if (!route || route->needs_statement()) return {};
        }
        return wrapper;
    }

    /// Adds the assignment, unless an earlier edit did.
    void prepare(Program& program, Made& made) {
        if (!made[name_] || program.before(user_, made[name_])) made.at(name_) = define(program);
        variable_ = program.variable_of(made[name_]);
    }

    NodeId write(Program& program, Place place, const Origin& origin) const {
        return program.put(place, Load{{}, variable_}, {}, origin);
    }

private:
    Wrapper(Symbol name, NodeId user) : name_(name), user_(user) {}

    /// 0 is the decorator, and 1 the function.
    [[nodiscard]] std::optional<Route> route(const Program& program, std::size_t part) const {
        const std::string_view text = program.source.symbols[name_];
        return Route::find(program, split(text.substr(0, text.size() - 1), '(')[part], user_, {});
    }

    NodeId define(Program& program) const {
        std::vector<Route> routes;
        for (const std::size_t part : {0, 1}) {
            if (const std::optional<Route> found = route(program, part))
                routes.emplace_back(*found).prepare(program, user_, {});
        }

        const ImportSite last = *std::find_if(
            program.imports.rbegin(), program.imports.rend(),
            [&](const ImportSite& site) { return site.unconditional && program.before(site.last, user_); });
        const Changes::Insertion anchor = anchor_after(program, last);
        const Symbol name = program.source.symbols.intern(program.free_name(last_part(routes[1].path())));
        const Place place = program.place_after(last.last);
        const Origin origin{.statement = anchor.statement};
        const std::array operands{value_of(routes[0].write(program, place, origin)),
                                  value_of(routes[1].write(program, place, origin))};
        const std::array wrapped{value_of(program.put(place, Call{}, operands, origin))};
        const NodeId store = program.put(
            place, Store{{}, program.declare(name, Program::module_scope, Storage::global)}, wrapped, origin);
        program.changes.insertions[store] = anchor;
        return store;
    }

    Symbol name_;
    /// The node of the module's own block that holds the use.
    NodeId user_;
    VariableId variable_;
};

}  // namespace graft::py
