#include "graft_rules.hpp"
#include "workload.hpp"

namespace workload {
namespace {
using namespace nn;

class GraftSide final : public Side {
public:
    explicit GraftSide(Rules rules) : rules_(rules) {}

    void build(const Steps& steps) override {
        auto& tree = *(tree_ = std::make_unique<SymbolTree<Nn>>());
        std::vector<Handle> made;
        made.reserve(steps.size());
        for (const Step step : steps) {
            const auto node = [&]() -> Result<Handle> {
                switch (step.code) {
                    case conv: return tree.add<Conv>(made[step.a], made[step.b]);
                    case bn: return tree.add<BatchNorm>(made[step.a], made[step.b]);
                    case relu: return tree.add<Relu>(made[step.a]);
                    case matmul: return tree.add<MatMul>(made[step.a], made[step.b]);
                    case add: return tree.add<Add>(made[step.a], made[step.b]);
                    case gelu: return tree.add<Gelu>(made[step.a]);
                    case mul: return tree.add<Mul>(made[step.a], made[step.b]);
                    case sigmoid: return tree.add<Sigmoid>(made[step.a]);
                    case transpose: return tree.add<Transpose>(made[step.a]);
                    case output: return tree.add<Output>(made[step.a]);
                    default: return tree.add<Param>();
                }
            }();
            made.push_back(node.value());
        }
    }

    void rewrite() override {
        (rules_ == Rules::six ? graft::rewrite(*tree_, six) : rewrite_with_decoys(*tree_)).value();
    }

    [[nodiscard]] Digest digest() const override {
        Digest digest;
        SideTable<ValueId, std::uint64_t> hashes;
        for (const NodeId node : all_nodes(*tree_)) {
            std::vector<std::uint64_t> operands(tree_->operand_count(node));
            for (std::size_t index = 0; index < operands.size(); ++index)
                operands[index] = hashes[tree_->operand(node, index)];
            hashes.at(value_of(node)) = digest.take(static_cast<Code>(tree_->kind(node)), operands);
        }
        return digest;
    }

    void drop() override { tree_.reset(); }

private:
    Rules rules_;
    std::unique_ptr<SymbolTree<Nn>> tree_;
};

}  // namespace

std::unique_ptr<Side> graft_side(Rules rules) { return std::make_unique<GraftSide>(rules); }

}  // namespace workload
