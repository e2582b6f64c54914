#pragma once

#include <graft/tree/graph.hpp>

namespace graft {

/// Puts a SymbolTree back as it was, unless `commit` is called first. Handles from before then work again, and those
/// from within are stale. It starts by copying the tree, but not its sub-trees; a single rewrite needs no transaction.
template <class T>
class [[nodiscard]] Transaction {
public:
    explicit Transaction(T& tree) : tree_(&tree), saved_(tree) { tree.suspend_reuse(); }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() { rollback(); }

    void commit() {
        if (tree_ != nullptr) std::exchange(tree_, nullptr)->resume_reuse();
    }

    void rollback() {
        if (tree_ == nullptr) return;
        saved_.retire_ids_of(*tree_);
        *std::exchange(tree_, nullptr) = std::move(saved_);
    }

private:
    T* tree_;
    T saved_;
};

}  // namespace graft
