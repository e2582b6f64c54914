#pragma once

#include <graft/tree/symbol_tree.hpp>

namespace graft {

/// Puts a SymbolTree back as it was, unless `commit` is called first. Handles from before then work again, and those
/// from within are stale. It starts by copying the tree, but not its sub-trees; a single rewrite needs no transaction.
///
/// It is over once it or an enclosing one has ended, or the tree is dropped, moved or assigned to.
template <class T>
class [[nodiscard]] Transaction {
public:
    explicit Transaction(T& tree)
        : tree_(tree), saved_(tree), watch_(tree.identity_.watch(false)), reused_ids_(tree.reuse_ids(false)) {}
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() {
        if (watch_) restore();
    }

    Result<> commit() {
        GRAFT_TRY(can_end());
        end();
        return {};
    }

    Result<> rollback() {
        GRAFT_TRY(can_end());
        restore();
        return {};
    }

private:
    Result<> can_end() const {
        if (!watch_) return fail("the transaction is over");
        if (tree_.identity_.is_read(&watch_)) return tree_.editable();
        return {};
    }

    void restore() {
        saved_.retire_ids_of(tree_);
        Identity kept;
        kept.swap(tree_.identity_);
        tree_ = std::move(saved_);
        kept.swap(tree_.identity_);
        end();
    }

    void end() {
        tree_.identity_.end_newer_than(&watch_);
        tree_.reuse_ids(reused_ids_);
        watch_.end();
    }

    T& tree_;
    T saved_;
    Watch watch_;
    bool reused_ids_;
};

}  // namespace graft
