#pragma once

#include <cstddef>
#include <graft/rewrite/report.hpp>
#include <graft/support/result.hpp>
#include <optional>
#include <string>
#include <vector>

namespace graft::tool {

inline constexpr int exit_would_change = 1;
inline constexpr int exit_error = 2;

/// What the command line asks for.
struct Settings {
    std::vector<std::string> paths;
    std::vector<std::string> rules;
    std::vector<std::string> excludes;
    std::string form;
    std::string report;
    std::string colour = "auto";
    std::size_t threads = 1;
    bool diff = false;
    bool write = false;
    bool check = false;
    bool explain = false;
    bool quiet = false;
    bool list_rules = false;
    /// Set once the files are found: there is one, and nothing else is to be done with it.
    bool prints_result = false;

    [[nodiscard]] bool summarises() const { return !quiet && !prints_result; }
};

/// What became of one file.
struct Outcome {
    std::string path;
    std::optional<Error> error{};
    /// Not standard input or a pipe, so it can be read again.
    bool is_regular_file = false;
    Report report{};
    bool changed = false;
    /// For standard output.
    std::string result{};
    std::string diff{};
    /// For standard error: the explanations, or the line of the error.
    std::string remarks{};
};

}  // namespace graft::tool
