#pragma once

#include <cstddef>
#include <graft/rewrite/report.hpp>
#include <graft/support/result.hpp>
#include <optional>
#include <string>
#include <vector>

namespace graft::tool {

/// What the command line asks for.
struct Settings {
    std::vector<std::string> paths;
    std::vector<std::string> rules;
    std::string form;
    std::string report;
    std::size_t threads = 1;
    bool diff = false;
    bool write = false;
    bool check = false;
    bool list_rules = false;

    [[nodiscard]] bool prints_result() const { return !diff && !write && !check; }
};

/// What became of one file.
struct Outcome {
    std::string path;
    std::optional<Error> error{};
    Report report{};
    bool changed = false;
    /// For standard output.
    std::string printed{};
};

}  // namespace graft::tool
