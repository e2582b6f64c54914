// The six rules as one would write them by hand, for this graph alone: an arena with use lists, and a switch.

#include <utility>

#include "workload.hpp"

namespace workload {
namespace {

class HandSide final : public Side {
    using Index = std::uint32_t;
    /// A use is 4 * its node + its place. Node 0 is the head of the circular list, and use 0 means none.
    struct Use {
        Index value;
        Index previous;
        Index next;
    };
    struct Node {
        Code code;
        Index previous;
        Index next;
        Index first_use;
        std::array<Use, 3> operands;
    };

public:
    void build(const Steps& steps) override {
        nodes_.reserve(steps.size() + 2);
        nodes_.assign(1, {});
        spare_ = 0;
        for (const Step step : steps) create(step.code, 0, {step.a + 1, step.b + 1});
    }

    void rewrite() override {
        for (Index node = nodes_[0].next, next = 0; node != 0; node = next) {
            next = nodes_[node].next;
            const Index a = input(node, 0);
            switch (nodes_[node].code) {
                case bn: fuse_pair(node, conv, conv_bn); break;
                case add: fuse_pair(node, matmul, linear); break;
                case relu: fuse_activation(node, conv_bn, conv_bn_relu); break;
                case gelu: fuse_activation(node, linear, linear_gelu); break;
                case mul:
                    if (const Index gate = input(node, 1); is_only(gate, sigmoid) && input(gate, 0) == a)
                        replace(node, gate, create(silu, node, {a}));
                    break;
                case transpose:
                    if (is_only(a, transpose)) replace(node, a, input(a, 0));
                    break;
                default: break;
            }
        }
    }

    [[nodiscard]] Digest digest() const override {
        Digest digest;
        std::vector<std::uint64_t> hashes(nodes_.size());
        for (Index node = nodes_[0].next; node != 0; node = nodes_[node].next) {
            std::vector<std::uint64_t> operands(arity[nodes_[node].code]);
            for (Index index = 0; index < operands.size(); ++index) operands[index] = hashes[input(node, index)];
            hashes[node] = digest.take(nodes_[node].code, operands);
        }
        return digest;
    }

    void drop() override { nodes_ = std::vector<Node>{}; }

private:
    Use& use(Index id) { return nodes_[id / 4].operands[id % 4]; }
    [[nodiscard]] Index input(Index node, Index place) const { return nodes_[node].operands[place].value; }
    bool is_only(Index node, Code code) { return nodes_[node].code == code && use(nodes_[node].first_use).next == 0; }

    void fuse_pair(Index node, Code inner, Code fused) {
        if (const Index a = input(node, 0); is_only(a, inner))
            replace(node, a, create(fused, node, {input(a, 0), input(a, 1), input(node, 1)}));
    }
    void fuse_activation(Index node, Code inner, Code fused) {
        if (const Index a = input(node, 0); is_only(a, inner))
            replace(node, a, create(fused, node, {input(a, 0), input(a, 1), input(a, 2)}));
    }

    void link(Index id, Index value) {
        use(id) = {value, 0, nodes_[value].first_use};
        use(std::exchange(nodes_[value].first_use, id)).previous = id;
    }

    Index create(Code code, Index before, std::array<Index, 3> operands) {
        if (spare_ == 0) {
            spare_ = static_cast<Index>(nodes_.size());
            nodes_.emplace_back();
        }
        const Index id = std::exchange(spare_, nodes_[spare_].next);
        Node& node = nodes_[id];
        node.code = code;
        node.first_use = 0;
        node.next = before;
        node.previous = std::exchange(nodes_[before].previous, id);
        nodes_[node.previous].next = id;
        for (Index place = 0; place < arity[code]; ++place) link((id * 4) + place, operands[place]);
        return id;
    }

    void erase(Index id) {
        Node& node = nodes_[id];
        for (Index place = 0; place < arity[node.code]; ++place) {
            const Use old = node.operands[place];
            (old.previous != 0 ? use(old.previous).next : nodes_[old.value].first_use) = old.next;
            use(old.next).previous = old.previous;
        }
        nodes_[node.previous].next = node.next;
        nodes_[node.next].previous = node.previous;
        node.next = std::exchange(spare_, id);
    }

    void replace(Index root, Index inner, Index value) {
        for (Index id = nodes_[root].first_use; id != 0;) link(std::exchange(id, use(id).next), value);
        erase(root);
        erase(inner);
    }

    std::vector<Node> nodes_;
    Index spare_ = 0;
};

}  // namespace

std::unique_ptr<Side> hand_side() { return std::make_unique<HandSide>(); }

}  // namespace workload
