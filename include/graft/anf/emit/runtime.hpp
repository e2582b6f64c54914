#pragma once

#include <string>
#include <string_view>

namespace graft::anf {

/// The class that lowered Python needs, under this name. A block returns the block to call next and its arguments, or
/// None and its result, so a loop takes no stack. The module's own globals may hide any builtin.
inline std::string runtime(std::string_view name, std::string_view newline = "\n") {
    constexpr std::string_view text = R"(class $:
    """Runs the functions that graft lowered."""

    from builtins import NameError, UnboundLocalError, iter, next, slice
    from sys import version_info

    nothing = []
    errors = UnboundLocalError, UnboundLocalError if version_info >= (3, 12) else NameError, NameError

    def run(block, *values):
        while block is not None:
            block, *values = block(*values)
        return values

    def generate(block):
        value, *rest = $.run(block)
        while rest:
            yield value
            value, *rest = $.run(*rest)

    def within(manager, body, swallowed):
        with manager as value:
            return $.run(body, value)[0]
        return swallowed

    def bound(value, name, place):
        if value is $.nothing:
            raise $.errors[place](f"cannot access variable {name!r} where it is not associated with a value")
        return value

    def named(function, name, qualified_name):
        function.__name__, function.__qualname__ = name, qualified_name
        return function


)";
    std::string made;
    for (const char& c : text) made += c == '$' ? name : (c == '\n' ? newline : std::string_view{&c, 1});
    return made;
}

}  // namespace graft::anf
