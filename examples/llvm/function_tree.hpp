#pragma once

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include <graft/support/span.hpp>
#include <graft/tree/concept.hpp>
#include <span>

namespace peepholes {

using namespace graft;

/// An operation on two integers. A new one has no flags, such as `nsw`, and so promises less than any old one.
template <FixedString Name, llvm::Instruction::BinaryOps Opcode, class... Traits>
struct Arithmetic : Kind<Name, Operands<2>, Traits...> {
    static constexpr llvm::Instruction::BinaryOps opcode = Opcode;
};
using Add = Arithmetic<"add", llvm::Instruction::Add, Pure, Commutative>;
using Sub = Arithmetic<"sub", llvm::Instruction::Sub, Pure>;
using Mul = Arithmetic<"mul", llvm::Instruction::Mul, Pure, Commutative>;
using UDiv = Arithmetic<"udiv", llvm::Instruction::UDiv, MayRaise>;
using Shl = Arithmetic<"shl", llvm::Instruction::Shl, Pure>;
using LShr = Arithmetic<"lshr", llvm::Instruction::LShr, Pure>;

struct Trunc : Kind<"trunc", Operands<1>, Pure> {
    static constexpr unsigned opcode = llvm::Instruction::Trunc;
};
/// Neither volatile nor atomic.
struct Load : Kind<"load", Operands<1>, Reads> {
    static constexpr unsigned opcode = llvm::Instruction::Load;
    llvm::Type* type = nullptr;
    llvm::Align alignment;
};

/// Models Tree over a function of LLVM's own IR. It holds nothing but the order of the blocks.
class FunctionTree {
public:
    using Dialect = graft::Dialect<Add, Sub, Mul, UDiv, Shl, LShr, Trunc, Load>;
    using Node = llvm::Instruction*;
    using Value = llvm::Value*;
    using Block = llvm::BasicBlock*;
    /// A store changes memory, and never a register.
    static constexpr bool immutable_values = true;

    /// Unreachable blocks are left out: there an instruction may be its own operand.
    explicit FunctionTree(llvm::Function& function) : function_(function) {
        for (const Block block : llvm::ReversePostOrderTraversal{&function}) {
            ranks_[block] = blocks_.size();
            blocks_.push_back(block);
        }
        blocks_.push_back(nullptr);
    }

    [[nodiscard]] const llvm::DataLayout& layout() const { return function_.getDataLayout(); }

    [[nodiscard]] std::size_t size() const { return function_.getInstructionCount(); }
    [[nodiscard]] Block body() const { return blocks_.front(); }
    [[nodiscard]] Block next_block(Block block) const { return blocks_[ranks_.lookup(block) + 1]; }
    [[nodiscard]] static Node first(Block block) { return &block->front(); }
    [[nodiscard]] static Node next(Node node) { return node->getNextNode(); }
    [[nodiscard]] static Block block_of(Node node) { return node->getParent(); }
    [[nodiscard]] bool before(Node a, Node b) const {
        return block_of(a) == block_of(b) ? a->comesBefore(b) : ranks_.lookup(block_of(a)) < ranks_.lookup(block_of(b));
    }

    [[nodiscard]] KindId kind(Node node) const {
        const auto* load = llvm::dyn_cast<llvm::LoadInst>(node);
        if (!ranks_.contains(block_of(node)) || (load != nullptr && !load->isSimple())) return Dialect::foreign;
        return kind_among(node->getOpcode(), Dialect{});
    }
    [[nodiscard]] Effects effects(Node node) const {
        if (const KindId known = kind(node); known != Dialect::foreign) return Dialect::infos[known].effects;
        return node->mayWriteToMemory() ? Effects::unknown : Effects::reads | Effects::raises | Effects::pinned;
    }
    template <NodeKind K>
    [[nodiscard]] static K fields(Node node) {
        if constexpr (std::is_same_v<K, Load>) {
            return {{}, node->getType(), llvm::cast<llvm::LoadInst>(node)->getAlign()};
        } else {
            return {};
        }
    }
    /// The line and the column in the source, if there is debug information.
    [[nodiscard]] static Span span(Node node) {
        return node != nullptr && node->getDebugLoc()
                   ? Span{node->getDebugLoc().getLine(), node->getDebugLoc().getCol()}
                   : Span{};
    }

    [[nodiscard]] static std::size_t operand_count(Node node) { return node->getNumOperands(); }
    [[nodiscard]] static Value operand(Node node, std::size_t index) { return node->getOperand(index); }
    [[nodiscard]] static std::size_t result_count(Node node) { return node->getType()->isVoidTy() ? 0 : 1; }
    [[nodiscard]] static Value result(Node node, std::size_t /*index*/) { return node; }
    /// None for a constant or an argument.
    [[nodiscard]] static Node producer(Value value) { return llvm::dyn_cast<llvm::Instruction>(value); }
    /// A constant is shared with all other functions, so its users are not listed.
    [[nodiscard]] static auto users(Value value) {
        const auto first = llvm::isa<llvm::Constant>(value) ? value->user_end() : value->user_begin();
        return llvm::map_range(llvm::make_range(first, value->user_end()),
                               [](llvm::User* user) { return llvm::cast<llvm::Instruction>(user); });
    }

    template <NodeKind K>
    static Node insert(Node before, const K& fields, std::span<const Value> operands) {
        Node node = nullptr;
        if constexpr (std::is_same_v<K, Load>) {
            node = new llvm::LoadInst{fields.type, operands[0], "", false, fields.alignment, before->getIterator()};
        } else {
            node = llvm::BinaryOperator::Create(K::opcode, operands[0], operands[1], "", before->getIterator());
        }
        node->setDebugLoc(before->getDebugLoc());
        return node;
    }
    static void replace_uses(Value old, Value value) { old->replaceAllUsesWith(value); }
    static void erase(Node node) { node->eraseFromParent(); }

private:
    template <class... Kinds>
    static KindId kind_among(unsigned opcode, graft::Dialect<Kinds...> /*dialect*/) {
        KindId found = Dialect::foreign;
        ((found = opcode == Kinds::opcode ? Dialect::id<Kinds> : found), ...);
        return found;
    }

    llvm::Function& function_;
    std::vector<Block> blocks_;
    llvm::DenseMap<Block, std::size_t> ranks_;
};

static_assert(Tree<FunctionTree>);

}  // namespace peepholes
