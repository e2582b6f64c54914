#pragma once

#include <algorithm>
#include <cstddef>
#include <graft/rewrite/reason.hpp>
#include <graft/support/span.hpp>
#include <limits>
#include <string>
#include <vector>

namespace graft {

struct Options {
    /// Fill in Report::rewrites and Report::refusals.
    bool record = false;
    /// Record, and add to the refusals each place where a good part of a pattern matched.
    bool explain = false;
    /// Visit each node once, in program order, and no new ones.
    bool single_pass = false;
    /// Verify the tree after each rewrite, and fail with the name of the rule that broke it.
    bool verify_each = false;
    /// Stop, with no error, after this many rewrites: for bisecting.
    std::size_t stop_after = std::numeric_limits<std::size_t>::max();
    /// Rules are taken to feed each other for ever once they made this many rewrites for each node of the input,
    /// or a sixteenth of that at one place.
    std::size_t rewrites_per_node = 64;

    [[nodiscard]] bool records() const { return record || explain; }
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
    Position obstacle_position{};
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

    void add(std::string_view rule, Span span, const Options& options) {
        add_count(rule, 1);
        if (options.records()) rewrites.push_back({std::string{rule}, span});
    }

    void add_count(std::string_view rule, std::size_t more) {
        const auto known =
            std::find_if(counts.begin(), counts.end(), [&](const Count& each) { return each.rule == rule; });
        (known != counts.end() ? *known : counts.emplace_back(Count{std::string{rule}})).rewrites += more;
        total += more;
    }

    void absorb(const Report& later) {
        for (const Count& each : later.counts) add_count(each.rule, each.rewrites);
        rewrites.insert(rewrites.end(), later.rewrites.begin(), later.rewrites.end());
        refusals.insert(refusals.end(), later.refusals.begin(), later.refusals.end());
    }
};

}  // namespace graft
