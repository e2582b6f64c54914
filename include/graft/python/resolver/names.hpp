#pragma once

#include <graft/python/resolver/spellings.hpp>
#include <graft/python/syntax/source.hpp>
#include <memory>
#include <optional>

namespace graft::py {

/// What a name or a field is known to be.
struct Meaning {
    enum class Is : std::uint8_t {
        /// Perhaps its sort is known.
        unknown,
        /// A module, a function or a class, under the dotted name `path`.
        named,
        /// An object of exactly the class `path`.
        instance,
        /// The first parameter of a method: an object of its class or of a subclass.
        self,
    };
    struct Argument {
        /// Empty for a positional one; `*` stands for any number that are not known.
        std::string keyword;
        /// Empty if it is not a literal.
        std::string literal;

        bool operator==(const Argument&) const = default;
    };

    /// Where a definition or a call begins.
    struct Site {
        /// The path as the resolver was given it.
        std::string_view file{};
        std::uint32_t offset = 0;

        bool operator==(const Site&) const = default;
    };
    /// Calling a `sequence` calls its children in order; the others only hold them.
    enum class Container : std::uint8_t { none, sequence, list, dictionary };
    struct Child {
        /// Its key, or else its position.
        std::string name;
        /// Null if it is not known.
        const Meaning* meaning = nullptr;

        bool operator==(const Child&) const = default;
    };

    Is is = Is::unknown;
    Sort sort = Sort::unknown;
    std::string path{};
    /// What an instance was constructed with.
    std::vector<Argument> arguments{};
    /// The resolver's own record of it.
    const void* subject = nullptr;

    /// The number that it always is, as it is written.
    std::string literal{};
    /// The `class` or `def` in the given files; for an instance, that of its class.
    std::optional<Site> definition{};
    /// For a user's network, the `forward` or `construct` that calling it runs. It may be a base class's.
    std::optional<Site> entry{};
    /// The call that makes an instance, if there is just one and it makes nothing else, as a factory's would.
    std::optional<Site> construction{};
    Container container = Container::none;
    /// All that a container holds, in order, if nothing can change that.
    std::optional<std::vector<Child>> children{};

    bool operator==(const Meaning&) const = default;
};

/// `container[position]`, which may count from the end.
inline const Meaning* child_at(const Meaning& container, std::ptrdiff_t position) {
    if (!container.children || container.container == Meaning::Container::dictionary) return nullptr;
    const std::ptrdiff_t count = std::ssize(*container.children);
    if (position < -count || position >= count) return nullptr;
    return (*container.children)[static_cast<std::size_t>(position < 0 ? position + count : position)].meaning;
}

/// `container["name"]` or `container.name`.
inline const Meaning* child_named(const Meaning& container, std::string_view name) {
    if (!container.children) return nullptr;
    for (const Meaning::Child& child : *container.children) {
        if (child.name == name) return child.meaning;
    }
    return nullptr;
}

/// A resolver's answers about one module. Null means unknown; any other lasts as long as this object.
class Names {
public:
    Names() = default;
    Names(const Names&) = delete;
    Names& operator=(const Names&) = delete;
    virtual ~Names() = default;

    [[nodiscard]] virtual const Spellings& spellings() const = 0;
    virtual const Meaning* global(std::string_view name) = 0;
    virtual const Meaning* member(const Meaning& object, std::string_view name) = 0;
    /// A module, by an absolute or a relative name.
    virtual const Meaning* module(std::string_view name) = 0;
    /// The first parameter of the methods of the class that begins at this offset.
    virtual const Meaning* self(std::uint32_t class_offset) = 0;
    /// Every identifier by which code could reach an operation.
    virtual std::span<const std::string_view> identifiers(const Operation& operation) = 0;

    /// Whether the module imports from a package anywhere, even in code that has no graph.
    virtual bool imports(std::string_view /*package*/) { return false; }
    /// Whether a tensor's method of this name may not be the framework's.
    virtual bool patches_tensors(std::string_view /*method*/) { return false; }

    /// What the call that begins at this offset returns.
    virtual const Meaning* result(const Meaning& /*callee*/, std::span<const Meaning::Argument> /*arguments*/,
                                  std::uint32_t /*offset*/) {
        return nullptr;
    }
};

template <class R>
concept Resolver = requires(const R& resolver, const Source& source, const std::string& path) {
    { resolver.names(source, path) } -> std::convertible_to<std::shared_ptr<Names>>;
};

}  // namespace graft::py
