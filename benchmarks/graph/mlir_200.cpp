// The file of 200 native patterns whose compile time is measured.

#include "mlir_ops.hpp"

namespace peer {
namespace {
using namespace workload;
using mlir::LogicalResult;
using mlir::PatternRewriter;

template <Code Wanted>
NnOp<Wanted> sole_input(mlir::Operation* user, unsigned index = 0) {
    auto found = user->getOperand(index).getDefiningOp<NnOp<Wanted>>();
    return found && found->hasOneUse() ? found : nullptr;
}

template <Code New>
void replace(PatternRewriter& rewriter, mlir::Operation* root, mlir::ValueRange operands) {
    rewriter.replaceOpWithNewOp<NnOp<New>>(root, root->getResult(0).getType(), operands);
}

template <Code Root, Code Inner, Code Fused>
struct Fuse : mlir::OpRewritePattern<NnOp<Root>> {
    using mlir::OpRewritePattern<NnOp<Root>>::OpRewritePattern;

    LogicalResult matchAndRewrite(NnOp<Root> root, PatternRewriter& rewriter) const override {
        auto inner = sole_input<Inner>(root);
        if (!inner) return mlir::failure();
        replace<Fused>(rewriter, root,
                       {inner->getOperand(0), inner->getOperand(1),
                        arity[Root] == 2 ? root->getOperand(1) : inner->getOperand(2)});
        rewriter.eraseOp(inner);
        return mlir::success();
    }
};

struct Silu : mlir::OpRewritePattern<NnOp<mul>> {
    using OpRewritePattern::OpRewritePattern;

    LogicalResult matchAndRewrite(NnOp<mul> root, PatternRewriter& rewriter) const override {
        auto gate = sole_input<sigmoid>(root, 1);
        if (!gate || gate->getOperand(0) != root->getOperand(0)) return mlir::failure();
        replace<silu>(rewriter, root, gate->getOperands());
        rewriter.eraseOp(gate);
        return mlir::success();
    }
};

struct Transposes : mlir::OpRewritePattern<NnOp<transpose>> {
    using OpRewritePattern::OpRewritePattern;

    LogicalResult matchAndRewrite(NnOp<transpose> root, PatternRewriter& rewriter) const override {
        auto inner = sole_input<transpose>(root);
        if (!inner) return mlir::failure();
        rewriter.replaceOp(root, inner->getOperand(0));
        rewriter.eraseOp(inner);
        return mlir::success();
    }
};

template <Code Root, Code Middle, Code Leaf>
struct NeverMatches : mlir::OpRewritePattern<NnOp<Root>> {
    using mlir::OpRewritePattern<NnOp<Root>>::OpRewritePattern;

    LogicalResult matchAndRewrite(NnOp<Root> root, PatternRewriter& rewriter) const override {
        auto middle = sole_input<Middle>(root);
        if (!middle) return mlir::failure();
        auto leaf = sole_input<Leaf>(middle);
        if (!leaf) return mlir::failure();
        replace<silu>(rewriter, root, leaf->getOperand(0));
        rewriter.eraseOp(middle);
        rewriter.eraseOp(leaf);
        return mlir::success();
    }
};

// The linter takes minutes over all of them, and they are alike.
#ifdef __clang_analyzer__
constexpr std::size_t decoy_count = 1;
#else
constexpr std::size_t decoy_count = decoys.size();
#endif

template <std::size_t... Index>
void add_decoys(mlir::RewritePatternSet& patterns, std::index_sequence<Index...> /*indices*/) {
    patterns.add<NeverMatches<decoys[Index].root, decoys[Index].middle, decoys[Index].leaf>...>(patterns.getContext(),
                                                                                                1);
}

}  // namespace

void add_patterns(mlir::RewritePatternSet& patterns, Rules rules) {
    // The higher benefit has the real rules tried first.
    patterns.add<Fuse<bn, conv, conv_bn>, Fuse<relu, conv_bn, conv_bn_relu>, Fuse<add, matmul, linear>,
                 Fuse<gelu, linear, linear_gelu>, Silu, Transposes>(patterns.getContext(), 2);
    if (rules == Rules::with_decoys) add_decoys(patterns, std::make_index_sequence<decoy_count>{});
}

}  // namespace peer
