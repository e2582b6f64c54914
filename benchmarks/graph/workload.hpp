#pragma once

// The graph that every side rewrites, in a form that belongs to none of them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

namespace workload {

enum Code : std::uint8_t {
    conv,
    bn,
    relu,
    matmul,
    add,
    gelu,
    mul,
    sigmoid,
    transpose,
    param,
    output,
    conv_bn,
    conv_bn_relu,
    linear,
    linear_gelu,
    silu
};
inline constexpr std::array<unsigned, 16> arity{2, 2, 1, 2, 2, 1, 2, 1, 1, 0, 1, 3, 3, 3, 3, 1};

/// Its operands are indices of earlier steps.
struct Step {
    Code code;
    std::uint32_t a;
    std::uint32_t b;
};
using Steps = std::vector<Step>;

inline Steps generate(std::size_t nodes, std::uint32_t seed) {
    Steps steps;
    const auto put = [&](Code code, std::uint32_t a = 0, std::uint32_t b = 0) {
        steps.push_back({code, a, b});
        return static_cast<std::uint32_t>(steps.size() - 1);
    };
    const auto weighted = [&](Code code, std::uint32_t a) { return put(code, a, put(param)); };
    std::mt19937 random{seed};
    std::discrete_distribution<int> draw{25, 15, 10, 10, 5, 5, 5, 5, 15, 5};
    std::uint32_t x = put(param);
    std::uint32_t skip = x;
    for (int previous = 0; steps.size() < nodes;) {
        const int motif = draw(random);
        if (previous == 3 && (motif == 3 || motif == 7)) continue;
        previous = motif;
        std::uint32_t inner = 0;
        switch (motif < 8 ? motif % 4 : motif) {
            case 0: x = put(relu, weighted(bn, inner = weighted(conv, x))); break;
            case 1: x = put(gelu, weighted(add, inner = weighted(matmul, x))); break;
            case 2: x = put(mul, x, inner = put(sigmoid, x)); break;
            case 3: x = put(transpose, inner = put(transpose, x)); break;
            case 8: skip = x = put(add, x, skip); break;
            default: x = put(relu, weighted(bn, put(transpose, put(transpose, weighted(conv, x)))));
        }
        if (motif >= 4 && motif < 8) x = put(add, x, inner);
    }
    put(output, x);
    return steps;
}

/// A rule that never matches: root(middle(leaf)), along first operands.
struct Decoy {
    Code root;
    Code middle;
    Code leaf;
};

/// First all those whose top two kinds do occur together, since they are the hardest to rule out.
inline constexpr auto decoys = [] {
    const auto feeds = [](Code child, Code parent) {
        const bool ends_motif = child == relu || child == gelu || child == mul || child == transpose || child == add;
        switch (parent) {
            case bn: return child == conv || child == transpose;
            case relu: return child == bn;
            case gelu: return child == add;
            case add: return ends_motif || child == matmul;
            case transpose: return ends_motif || child == conv;
            default: return ends_motif;
        }
    };
    std::array<Decoy, 194> all{};
    std::size_t count = 0;
    for (const bool hard : {true, false}) {
        for (int pair = 0; pair < 81; ++pair) {
            for (const Code root : {bn, relu, add, gelu, mul, transpose}) {
                const Decoy decoy{root, static_cast<Code>(pair % 9), static_cast<Code>(pair / 9)};
                const bool wanted =
                    hard ? feeds(decoy.middle, root) && !feeds(decoy.leaf, decoy.middle) : !feeds(decoy.middle, root);
                if (wanted && count < all.size()) all[count++] = decoy;
            }
        }
    }
    return all;
}();

/// Equal for equal graphs. Give it each node in program order, with what it returned for the operands.
struct Digest {
    std::uint64_t hash = 0;
    std::size_t nodes = 0;
    std::size_t params = 0;

    std::uint64_t take(Code code, const std::vector<std::uint64_t>& operands) {
        ++nodes;
        hash = code == param ? 16 + params++ : std::uint64_t{code};
        for (const std::uint64_t operand : operands) hash = ((hash ^ (hash >> 31)) * 0x9E3779B97F4A7C15) + operand;
        return hash;
    }
    bool operator==(const Digest&) const = default;
};

/// One side's graph.
class Side {
public:
    Side() = default;
    Side(const Side&) = delete;
    Side& operator=(const Side&) = delete;
    virtual ~Side() = default;

    virtual void build(const Steps& steps) = 0;
    virtual void rewrite() = 0;
    [[nodiscard]] virtual Digest digest() const = 0;
    virtual void drop() = 0;
};

enum class Rules : std::uint8_t { six, with_decoys };
enum class Driver : std::uint8_t { walk, greedy };

std::unique_ptr<Side> graft_side(Rules rules);
std::unique_ptr<Side> mlir_side(Rules rules, Driver driver);
std::unique_ptr<Side> hand_side();

}  // namespace workload
