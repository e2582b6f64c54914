#pragma once

#include <graft/tool/settings.hpp>

namespace graft::tool {

struct RuleNote {
    std::string name;
    std::string text;
};

/// All that a tool knows of its language and its rules. The command line is compiled apart from it.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    /// Of the files to look for in folders.
    [[nodiscard]] virtual std::string_view extension() const = 0;
    /// The default first.
    [[nodiscard]] virtual std::vector<std::string> forms() const = 0;
    /// Narrows the rules to those of `--rules`. An error's message is complete.
    virtual Result<> choose(const Settings& settings) = 0;
    /// With their assumptions.
    [[nodiscard]] virtual std::vector<RuleNote> rules() const = 0;
    /// Fills in the outcome of each file that has no error yet.
    virtual void run(const Settings& settings, std::vector<Outcome>& files) = 0;
};

}  // namespace graft::tool
