// bench-graph NODES REPETITIONS SIDE...
// Prints, for each side, the medians per node of: nanoseconds to build, nanoseconds to rewrite, and bytes.

#include <malloc.h>

#include <iostream>
#include <string>

#include "timing.hpp"
#include "workload.hpp"

namespace {
using namespace workload;

struct Entrant {
    std::string name;
    std::unique_ptr<Side> side;
    std::vector<double> build{};
    std::vector<double> rewrite{};
    std::vector<double> bytes{};
};

std::unique_ptr<Side> side_named(const std::string& name) {
    const Rules rules = name.ends_with("200") ? Rules::with_decoys : Rules::six;
    if (name.starts_with("graft")) return graft_side(rules);
    return name == "hand" ? hand_side() : mlir_side(rules, name.starts_with("greedy") ? Driver::greedy : Driver::walk);
}

double allocated() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}
}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments{argv + 1, argv + argc};
    // Every side then reuses pages that are mapped already, so that none is timed on the kernel's page faults.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    std::vector<Entrant> entrants;
    for (std::size_t index = 2; index < arguments.size(); ++index)
        entrants.push_back({arguments[index], side_named(arguments[index])});

    for (std::uint32_t seed = 0; seed < std::stoul(arguments.at(1)); ++seed) {
        const Steps steps = generate(std::stoul(arguments[0]), seed);
        const auto nodes = static_cast<double>(steps.size());
        Digest expected;
        for (Entrant& each : entrants) {
            const double before = allocated();
            each.build.push_back(nanoseconds([&] { each.side->build(steps); }) / nodes);
            each.bytes.push_back((allocated() - before) / nodes);
            each.rewrite.push_back(nanoseconds([&] { each.side->rewrite(); }) / nodes);
            const Digest digest = each.side->digest();
            each.side->drop();
            if (&each == entrants.data()) expected = digest;
            if (digest == expected && digest.nodes < steps.size()) continue;
            std::cerr << each.name << " ends with another graph than " << entrants[0].name << ", for seed " << seed
                      << '\n';
            return 1;
        }
    }
    for (const Entrant& each : entrants)
        std::cout << each.name << ' ' << median(each.build) << ' ' << median(each.rewrite) << ' ' << median(each.bytes)
                  << '\n';
}
