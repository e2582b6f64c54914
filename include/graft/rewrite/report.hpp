#pragma once

#include <cstddef>
#include <graft/pattern/matcher.hpp>
#include <limits>
#include <string>
#include <vector>

namespace graft {

struct Options {
    /// Fill in Report::rewrites and Report::refusals.
    bool record = false;
    /// Rules are taken to feed each other for ever once they made this many rewrites for each node of the input.
    std::size_t rewrites_per_node = 64;
};

struct Rewrite {
    std::string rule;
    Span span{};
    Position position{};
};

/// A place that has a rule's shape, and was left alone.
struct Refusal {
    std::string rule;
    Reason reason = Reason::shape;
    std::string message;
    Span span{};
    Position position{};
    /// The node in the way.
    Span obstacle{};
};

struct Report {
    struct Count {
        std::string rule;
        std::size_t rewrites = 0;
    };

    std::size_t total = 0;
    /// The rules that fired, in the order that they were given.
    std::vector<Count> counts;
    std::vector<Rewrite> rewrites;
    std::vector<Refusal> refusals;

    [[nodiscard]] std::size_t count(std::string_view rule) const {
        for (const Count& each : counts) {
            if (each.rule == rule) return each.rewrites;
        }
        return 0;
    }
};

}  // namespace graft
