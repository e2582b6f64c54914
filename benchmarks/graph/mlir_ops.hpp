#pragma once

#include <mlir/IR/OpDefinition.h>
#include <mlir/IR/PatternMatch.h>

#include "workload.hpp"

namespace peer {

inline constexpr std::array<llvm::StringLiteral, 16> names{
    "nn.conv",         "nn.bn",      "nn.relu",        "nn.matmul", "nn.add",    "nn.gelu",
    "nn.mul",          "nn.sigmoid", "nn.transpose",   "nn.param",  "nn.output", "nn.conv_bn",
    "nn.conv_bn_relu", "nn.linear",  "nn.linear_gelu", "nn.silu"};

template <class Self>
using Registered = mlir::Op<Self, mlir::OpTrait::ZeroRegions, mlir::OpTrait::OneResult, mlir::OpTrait::ZeroSuccessors,
                            mlir::OpTrait::VariadicOperands>;

/// An operation with one result, as TableGen would declare it but with nothing to verify.
template <workload::Code Code>
class NnOp : public Registered<NnOp<Code>> {
public:
    using Registered<NnOp>::Registered;

    static llvm::StringRef getOperationName() { return names[Code]; }
    static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
    static void build(mlir::OpBuilder& /*builder*/, mlir::OperationState& state, mlir::Type type,
                      mlir::ValueRange operands) {
        state.addOperands(operands);
        state.addTypes(type);
    }
};

void add_patterns(mlir::RewritePatternSet& patterns, workload::Rules rules);

}  // namespace peer
