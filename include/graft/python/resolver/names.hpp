#pragma once

#include <graft/python/resolver/spellings.hpp>
#include <graft/python/syntax/source.hpp>
#include <memory>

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
        /// Empty for a positional one.
        std::string keyword;
        /// Empty if it is not a literal.
        std::string literal;

        bool operator==(const Argument&) const = default;
    };

    Is is = Is::unknown;
    Sort sort = Sort::unknown;
    std::string path{};
    /// What an instance was constructed with.
    std::vector<Argument> arguments{};
    /// The resolver's own record of it.
    const void* subject = nullptr;
};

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
};

template <class R>
concept Resolver = requires(const R& resolver, const Source& source, const std::string& path) {
    { resolver.names(source, path) } -> std::convertible_to<std::shared_ptr<Names>>;
};

}  // namespace graft::py
