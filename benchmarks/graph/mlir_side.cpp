// MLIR at its best: registered operations, native patterns, no threads, top-down, one iteration, no simplification.

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Dialect.h>
#include <mlir/Rewrite/PatternApplicator.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include "mlir_ops.hpp"

namespace workload {
namespace {

class NnDialect : public mlir::Dialect {
public:
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NnDialect)

    explicit NnDialect(mlir::MLIRContext* context)
        : Dialect(getDialectNamespace(), context, mlir::TypeID::get<NnDialect>()) {
        add_all(std::make_index_sequence<arity.size()>{});
    }
    static llvm::StringRef getDialectNamespace() { return "nn"; }

private:
    template <std::size_t... Index>
    void add_all(std::index_sequence<Index...> /*indices*/) {
        addOperations<peer::NnOp<static_cast<Code>(Index)>...>();
    }
};

struct Rewriter : mlir::PatternRewriter {
    explicit Rewriter(mlir::MLIRContext* context) : PatternRewriter(context) {}
};

class MlirSide final : public Side {
public:
    MlirSide(Rules rules, Driver driver) : driver_(driver) {
        context_.loadDialect<NnDialect>();
        for (const llvm::StringRef name : peer::names) names_.emplace_back(name, &context_);
        mlir::RewritePatternSet patterns{&context_};
        peer::add_patterns(patterns, rules);
        patterns_ = mlir::FrozenRewritePatternSet{std::move(patterns)};
    }

    void build(const Steps& steps) override {
        const mlir::Location nowhere = mlir::UnknownLoc::get(&context_);
        module_ = mlir::ModuleOp::create(nowhere);
        auto builder = mlir::OpBuilder::atBlockEnd(module_->getBody());
        const mlir::Type type = builder.getF32Type();
        std::vector<mlir::Value> made(steps.size());
        for (std::size_t index = 0; index < steps.size(); ++index) {
            const Step step = steps[index];
            const std::array operands{made[step.a], made[step.b]};
            mlir::OperationState state{nowhere, names_[step.code]};
            state.addOperands(llvm::ArrayRef<mlir::Value>{operands.data(), arity[step.code]});
            state.addTypes(type);
            made[index] = builder.create(state)->getResult(0);
        }
    }

    void rewrite() override {
        if (driver_ == Driver::greedy) {
            mlir::GreedyRewriteConfig config;
            config.useTopDownTraversal = true;
            config.enableRegionSimplification = mlir::GreedySimplifyRegionLevel::Disabled;
            config.maxIterations = 1;
            // With one iteration it cannot confirm the fixpoint, and says so; the digests confirm it.
            (void)mlir::applyPatternsAndFoldGreedily(module_->getBodyRegion(), patterns_, config);
            return;
        }
        mlir::PatternApplicator applicator{patterns_};
        applicator.applyDefaultCostModel();
        Rewriter rewriter{&context_};
        for (mlir::Operation& operation : llvm::make_early_inc_range(*module_->getBody()))
            (void)applicator.matchAndRewrite(&operation, rewriter);
    }

    [[nodiscard]] Digest digest() const override {
        Digest digest;
        llvm::DenseMap<mlir::Value, std::uint64_t> hashes;
        for (mlir::Operation& operation : *module_.get().getBody()) {
            std::vector<std::uint64_t> operands;
            for (const mlir::Value operand : operation.getOperands()) operands.push_back(hashes[operand]);
            const auto code = static_cast<Code>(llvm::find(names_, operation.getName()) - names_.begin());
            hashes[operation.getResult(0)] = digest.take(code, operands);
        }
        return digest;
    }

    void drop() override { module_ = nullptr; }

private:
    Driver driver_;
    mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
    std::vector<mlir::OperationName> names_;
    mlir::FrozenRewritePatternSet patterns_;
    mlir::OwningOpRef<mlir::ModuleOp> module_;
};

}  // namespace

std::unique_ptr<Side> mlir_side(Rules rules, Driver driver) { return std::make_unique<MlirSide>(rules, driver); }

}  // namespace workload
