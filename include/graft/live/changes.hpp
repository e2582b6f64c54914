#pragma once

#include <graft/live/objects.hpp>
#include <string>
#include <unordered_set>

namespace graft::live {

using Objects = std::unordered_set<PyObject*>;

/// What a network may change as it runs, and what therefore cannot be known by looking at it now.
struct Changes {
    /// Attributes of any object, and globals.
    std::unordered_set<std::string> assigned;
    /// Objects that reach code which is not followed.
    Objects disturbed;

    [[nodiscard]] std::size_t size() const { return assigned.size() + disturbed.size(); }
};

}  // namespace graft::live
