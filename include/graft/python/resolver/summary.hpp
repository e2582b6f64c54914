#pragma once

#include <graft/python/resolver/index.hpp>
#include <graft/python/resolver/outline.hpp>
#include <graft/python/resolver/sort.hpp>
#include <graft/python/syntax/source.hpp>
#include <graft/support/text.hpp>
#include <memory>
#include <memory_resource>
#include <vector>

namespace graft::py {

struct Parts;

/// What a name or a field is set to, as far as one file can tell.
struct Term {
    enum class Is : std::uint8_t {
        unknown,
        none,
        /// The number `path`.
        number,
        /// The dotted name `path`, which starts with a global.
        reference,
        /// A call of one.
        call,
        /// A call of the method `path` of `self`.
        method_call,
        /// The module `path`, or with `detail` that member of it.
        import,
        /// The class at `offset`.
        definition,
        /// The function `path` at `offset`.
        function,
    };

    Is is = Is::unknown;
    Sort sort = Sort::unknown;
    std::uint32_t offset = 0;
    std::string_view path{};
    /// For a call, a line `keyword=literal` for each argument; either side may be empty.
    /// For an unknown term, a function that it may be a call of.
    std::string_view detail{};
    /// For a call, what it would hold if it made a container. For a function, the calls that it returns, if it returns
    /// nothing else.
    const Parts* parts = nullptr;
};

struct Assignment {
    Identifier name;
    Term term;
};

struct Parts {
    /// Named by their keys, if they have any.
    std::span<const Assignment> items;
    /// They are the elements of the call's only argument.
    bool displayed = false;
};

/// The name of a store to an attribute whose name is computed.
inline constexpr std::string_view any_name = "*";

/// Whether calling a layer runs the method of this name.
constexpr bool is_entry(std::string_view method) {
    return method == "forward" || method == "construct" || method == "__call__";
}

/// All the assignments to one name, in a list that is sorted by name.
inline std::span<const Assignment> assignments_to(std::span<const Assignment> all, Identifier name) {
    const auto first =
        std::partition_point(all.begin(), all.end(), [&](const Assignment& each) { return each.name < name; });
    return {first, std::find_if(first, all.end(), [&](const Assignment& each) { return each.name != name; })};
}

/// What other files, and a second reading, need to know of a module. It outlives the module's text.
struct Summary {
    struct Class {
        Identifier name;
        std::uint32_t offset = 0;
        std::vector<Term> bases{};
        /// What its body binds, and what its methods assign to `self`.
        std::span<const Assignment> fields{};
        /// Hashes of the fields that it uses otherwise than by calling them or their items, or looping over them.
        std::span<const std::uint32_t> escaping{};
        /// It may set fields under names that are computed.
        bool open = false;
    };

    /// A name or a field that is set from something whose last name has the hash `target`.
    struct Alias {
        Identifier name;
        std::uint32_t target = 0;
        /// It is that very thing, and not what calling it makes.
        bool renames = false;

        bool operator==(const Alias&) const = default;
    };

    std::string path;
    std::span<const Assignment> globals;
    std::vector<Term> star_imports;
    /// The modules that it imports from, at any depth.
    std::vector<Identifier> imported;
    std::vector<Class> classes;
    /// Attributes that it sets on other objects than `self`; the term is the object.
    std::span<const Assignment> foreign_stores;
    std::vector<Alias> aliases;
    /// Hashes of the attributes of other objects than `self` whose items it changes.
    std::vector<std::uint32_t> changed_containers;
    /// It hooks some layer, or replaces its entry.
    bool alters_layers = false;
    /// It writes to `globals()`.
    bool open = false;
    Outline outline;
    /// These hold all that the other members view.
    std::vector<Assignment> stores;
    std::unique_ptr<std::pmr::monotonic_buffer_resource> arena;

    /// The identifier that a term ends in, or imports. It looks through the hidden name of a function's import.
    [[nodiscard]] std::string_view last_name(const Term& term) const {
        const std::string_view name =
            term.is == Term::Is::import && !term.detail.empty() ? term.detail : last_part(term.path);
        return name.starts_with('@') ? last_name(assignments_to(globals, name).front().term) : name;
    }

    [[nodiscard]] const Class* class_at(std::uint32_t offset) const {
        const auto found = std::partition_point(classes.begin(), classes.end(),
                                                [&](const Class& each) { return each.offset < offset; });
        return found != classes.end() && found->offset == offset ? &*found : nullptr;
    }
};

using Summaries = std::vector<std::shared_ptr<const Summary>>;

}  // namespace graft::py
