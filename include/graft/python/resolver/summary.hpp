#pragma once

#include <bitset>
#include <graft/python/resolver/sort.hpp>
#include <graft/python/syntax/source.hpp>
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
    std::string_view name;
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
inline std::span<const Assignment> assignments_to(std::span<const Assignment> all, std::string_view name) {
    const auto first =
        std::partition_point(all.begin(), all.end(), [&](const Assignment& each) { return each.name < name; });
    return {first, std::find_if(first, all.end(), [&](const Assignment& each) { return each.name != name; })};
}

/// What other files need to know of a module. It outlives the module's text.
struct Summary {
    struct Class {
        std::string_view name;
        std::uint32_t offset = 0;
        std::vector<Term> bases{};
        /// What its body binds, and what its methods assign to `self`.
        std::vector<Assignment> fields{};
        /// Hashes of the fields that it uses otherwise than by calling them or their items, or looping over them.
        std::vector<std::uint32_t> escaping{};
        /// It may set fields under names that are computed.
        bool open = false;
    };

    std::string path;
    std::vector<Assignment> globals;
    std::vector<Term> star_imports;
    std::vector<Class> classes;
    /// Attributes that it sets on other objects than `self`; the term is the object.
    std::vector<Assignment> foreign_stores;
    /// Hashes of the attributes of other objects than `self` whose items it changes.
    std::vector<std::uint32_t> changed_containers;
    /// It hooks, or replaces the entry of, an object that cannot be traced.
    bool alters_layers = false;
    /// It writes to `globals()`.
    bool open = false;
    std::unique_ptr<std::pmr::monotonic_buffer_resource> texts =
        std::make_unique<std::pmr::monotonic_buffer_resource>();

    void add_identifier(std::uint32_t hash) { identifiers_.set(hash % bits).set(hash / bits % bits); }
    /// Never wrongly false.
    [[nodiscard]] bool may_mention(std::string_view identifier) const {
        const std::uint32_t hash = Symbols::hash(identifier);
        return identifiers_[hash % bits] && identifiers_[hash / bits % bits];
    }

    [[nodiscard]] const Class* class_at(std::uint32_t offset) const {
        const auto found = std::partition_point(classes.begin(), classes.end(),
                                                [&](const Class& each) { return each.offset < offset; });
        return found != classes.end() && found->offset == offset ? &*found : nullptr;
    }

private:
    static constexpr std::uint32_t bits = 16384;
    std::bitset<bits> identifiers_;
};

using Summaries = std::vector<std::shared_ptr<const Summary>>;

}  // namespace graft::py
