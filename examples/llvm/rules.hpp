#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>

#include <graft/graft.hpp>

#include "function_tree.hpp"

namespace peepholes {

using captures::a, captures::b, captures::c, captures::p, captures::x, captures::y;
using Builder = Edit<FunctionTree>;

/// Null unless the value is an integer constant.
inline const llvm::APInt* integer(llvm::Value* value) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
    return constant != nullptr ? &constant->getValue() : nullptr;
}

inline constexpr auto by_power_of_two = [](const auto& m) { return integer(m[c]) && integer(m[c])->isPowerOf2(); };

template <NodeKind Shift>
inline constexpr auto shift = [](const auto& m, Builder& builder) {
    llvm::Value* distance = llvm::ConstantInt::get(m[c]->getType(), integer(m[c])->logBase2());
    return builder.add<Shift>(m[x], distance);
};

inline constexpr auto multiply = rule<"multiply">(op<Mul>(x, c)).when(by_power_of_two).to(shift<Shl>);
inline constexpr auto divide = rule<"divide">(op<UDiv>(x, c)).when(by_power_of_two).to(shift<LShr>);
inline constexpr auto cancel = rule<"cancel">(op<Sub>(keep(op<Add>(x, y)), y)).to(x);

inline constexpr auto constants = rule<"constants">(op<Add>(op<Add>(x, a), b))
                                      .when([](const auto& m) { return integer(m[a]) && integer(m[b]); })
                                      .to([](const auto& m, Builder& builder) {
                                          llvm::Value* sum =
                                              llvm::ConstantInt::get(m[a]->getType(), *integer(m[a]) + *integer(m[b]));
                                          return builder.add<Add>(m[x], sum);
                                      });

// The two rules below read memory at the root's place. They say nothing of stores: the engine sees to those.

inline constexpr auto same_load = rule<"same-load">(op<Sub>(op<Load>(p), op<Load>(p))).to([](const auto& m, Builder&) {
    return Builder::Operand{llvm::Constant::getNullValue(m.root()->getType())};
});

inline constexpr auto narrow_load =
    rule<"narrow-load">(op<Trunc>(op<Load>(p).as(a)))
        .when([](const auto& m) {
            const auto is_whole_bytes = [](llvm::Type* type) {
                return type->isIntegerTy() && type->getIntegerBitWidth() % 8 == 0;
            };
            return m.tree().layout().isLittleEndian() && is_whole_bytes(m[a].type) &&
                   is_whole_bytes(m.root()->getType());
        })
        .to(op<Load>(p).with([](const auto& m) { return Load{{}, m.root()->getType(), m[a].alignment}; }));

inline constexpr auto pack = rules(multiply, divide, cancel, constants, same_load, narrow_load);

}  // namespace peepholes
