#pragma once

#include <array>
#include <bit>
#include <graft/support/result.hpp>
#include <graft/tree/graph.hpp>
#include <graft/tree/identity.hpp>
#include <graft/tree/node_set.hpp>
#include <graft/tree/verify.hpp>
#include <vector>

namespace graft {

/// A user's reference to a node, or to one of its results. It knows its tree, and whether the node was erased.
struct Handle {
    NodeId id;
    std::uint32_t stamp = 0;

    friend constexpr bool operator==(Handle, Handle) = default;
};

struct BlockHandle {
    BlockId id;
    std::uint32_t stamp = 0;

    friend constexpr bool operator==(BlockHandle, BlockHandle) = default;
};

/// A Graph that no edit can break. Its members check their handles, and take a failed Result for one too, so that calls
/// nest. The queries of Graph remain, and trust their bare ids; its edits are behind `unchecked(tree)`.
template <class D>
class SymbolTree : public Graph<D> {
    using Base = Graph<D>;
    using Checked = const Result<Handle>&;

public:
    using Underived = SymbolTree;
    using Unchecked = Base;

    SymbolTree() = default;
    SymbolTree(const SymbolTree& other) : Base(other) { this->reuse_ids(true); }
    /// The other is left empty.
    SymbolTree(SymbolTree&& other) noexcept
        : Base(std::exchange<Base>(other, {})), identity_(std::move(other.identity_)) {
        this->reuse_ids(true);
    }
    SymbolTree& operator=(SymbolTree other) noexcept {
        identity_ = std::move(other.identity_);
        Base::operator=(std::move(other));
        return *this;
    }
    ~SymbolTree() = default;

    /// Of what has this id now. If nothing has, the handle is stale.
    [[nodiscard]] Handle handle(NodeId node) const { return this->holds(node) ? stamped(node) : Handle{}; }
    [[nodiscard]] Handle handle(ValueId value) const {
        return this->holds(value) ? stamped(NodeId{value.index}) : Handle{};
    }
    [[nodiscard]] BlockHandle handle(BlockId block) const { return {block, identity_.stamp()}; }

    [[nodiscard]] bool contains(Handle node) const {
        return node.id && this->has_slot(node.id) && node.stamp == identity_.stamp() + this->generation(node.id);
    }

    /// The id that the queries of Graph take.
    Result<NodeId> node(Checked given) const {
        GRAFT_TRY(given);
        if (!contains(*given)) return fail("the node was erased, or is of another tree");
        return this->producer(value_of(given->id));
    }

    /// Every node in program order, nested ones too. It is a copy, so the tree may be edited while it is read.
    [[nodiscard]] std::vector<Handle> nodes() const { return handles(all_nodes(*this)); }

    /// One for each use, in no fixed order.
    Result<std::vector<Handle>> users_of(Checked value) const {
        GRAFT_TRY(node(value));
        return handles(this->users(bare(value)));
    }

    Result<Handle> output(Checked given, std::size_t index) const {
        GRAFT_LET(id, node(given));
        if (index >= this->result_count(id)) return misuse(id, "has no result ", index);
        return stamped(NodeId{id.index + index});
    }

    Result<Handle> input(Checked given, std::size_t index) const {
        GRAFT_LET(id, node(given));
        if (index >= this->operand_count(id)) return misuse(id, "has no operand ", index);
        return handle(this->operand(id, index));
    }

    template <NodeKind K>
    Result<K> get(Checked given) const {
        GRAFT_LET(id, node(given));
        if (!is<K>(*this, id)) return misuse(id, "is not a '", kind_info<K>.name, "'");
        return this->template fields<K>(id);
    }

    /// While it lives, every edit is an error.
    [[nodiscard]] Watch freeze() const { return identity_.watch(true); }
    Result<> editable() const {
        if (identity_.is_read())
            return fail("the tree cannot be edited during a rewrite, or while a search or a view of it exists");
        return {};
    }

    template <NodeKind K>
    Result<> set(Checked given, K fields) {
        GRAFT_LET(id, edited(given));
        GRAFT_LET(old, get<K>(given));
        if (result_count_of(old) != result_count_of(fields)) return misuse(id, "cannot change its number of results");
        set_fields(id, std::move(fields));
        return {};
    }

    /// Appends to the top-level block.
    template <NodeKind K, std::convertible_to<Result<Handle>>... Inputs>
    Result<Handle> add(const Inputs&... operands) {
        return add(K{}, operands...);
    }
    template <NodeKind K, std::convertible_to<Result<Handle>>... Inputs>
    Result<Handle> add(K fields, const Inputs&... operands) {
        return add_at(Place{this->body()}, std::move(fields), operands...);
    }
    /// For a number of operands that is only known at run time. The other `add_` members take a span too.
    template <NodeKind K>
    Result<Handle> add(K fields, std::span<const Handle> operands) {
        return add_at(Place{this->body()}, std::move(fields), operands);
    }

    template <NodeKind K, class... Inputs>
    Result<Handle> add_in(const Result<BlockHandle>& block, K fields, const Inputs&... operands) {
        GRAFT_TRY(block);
        if (block->stamp != identity_.stamp() || !this->holds(block->id))
            return fail("the block was erased, or is of another tree");
        return add_at(Place{block->id}, std::move(fields), operands...);
    }
    template <NodeKind K, class... Inputs>
    Result<Handle> add_before(Checked position, K fields, const Inputs&... operands) {
        GRAFT_LET(id, node(position));
        return add_at(this->place_before(id), std::move(fields), operands...);
    }
    template <NodeKind K, class... Inputs>
    Result<Handle> add_after(Checked position, K fields, const Inputs&... operands) {
        GRAFT_LET(id, node(position));
        return add_at(this->place_after(id), std::move(fields), operands...);
    }

    Result<BlockHandle> add_block(Checked given) {
        GRAFT_LET(id, edited(given));
        if (!info_of(*this, id).owns_blocks) return misuse(id, "cannot own blocks");
        return handle(Base::add_block(id));
    }

    Result<> set_operand(Checked user, std::size_t index, Checked operand) {
        GRAFT_LET(id, edited(user));
        GRAFT_TRY(input(user, index));
        GRAFT_TRY(usable(operand, this->place_before(id), info_of(*this, id).merges));
        Base::set_operand(id, index, bare(operand));
        return {};
    }

    /// The node that gives `value` keeps its own use of `old`, so a value can be wrapped.
    Result<> replace_uses(Checked old, Checked value) {
        GRAFT_TRY(node(old));
        GRAFT_LET(wrapper, edited(value));
        NodeSet<NodeId> users;
        for (const NodeId user : this->users(bare(old))) {
            if (user != wrapper && users.add(user))
                GRAFT_TRY(usable(value, this->place_before(user), info_of(*this, user).merges));
        }
        for (const NodeId user : users) {
            for (std::size_t index = 0; index < this->operand_count(user); ++index) {
                if (this->operand(user, index) == bare(old)) Base::set_operand(user, index, bare(value));
            }
        }
        return {};
    }

    /// Fails while anything outside the node uses a value of it or of its blocks.
    Result<> erase(Checked given) {
        GRAFT_LET(id, edited(given));
        if (const NodeId user = outside_user(*this, id))
            return misuse(id, "is still used by '", info_of(*this, user).name, "'");
        Base::erase(id);
        return {};
    }

private:
    template <class T>
    friend class Transaction;
    using Base::insert, Base::move, Base::recast, Base::set_fields, Base::set_operands;

    static constexpr std::size_t max_results = std::size_t{1} << 24;

    [[nodiscard]] Handle stamped(NodeId node) const {
        // Written as one word: a caller that copies it whole would otherwise wait for two stores.
        constexpr int id_shift = std::endian::native == std::endian::little ? 0 : 32;
        const std::uint32_t stamp = identity_.stamp() + this->generation(node);
        return std::bit_cast<Handle>((std::uint64_t{node.index} << id_shift) |
                                     (std::uint64_t{stamp} << (32 - id_shift)));
    }
    static ValueId bare(Handle operand) { return value_of(operand.id); }
    static ValueId bare(Checked operand) { return value_of(operand->id); }

    template <class Nodes>
    [[nodiscard]] std::vector<Handle> handles(const Nodes& nodes) const {
        std::vector<Handle> all;
        for (const NodeId each : nodes) all.push_back(stamped(each));
        return all;
    }

    template <class... Parts>
    [[gnu::cold]] tl::unexpected<Error> misuse(NodeId id, const Parts&... what) const {
        return fail(concat("'", info_of(*this, id).name, "' ", what...), this->span(id));
    }

    Result<NodeId> edited(Checked given) const {
        GRAFT_TRY(editable());
        return node(given);
    }

    /// Whether a node at `place` can have this operand.
    Result<> usable(Checked operand, Place place, bool merges) const {
        GRAFT_LET(id, node(operand));
        if (operand->id.index - id.index >= this->result_count(id)) return misuse(id, "has no result");
        if (merges) return {};
        if (!this->sees(place.block, id)) return misuse(id, "is in a block that its user cannot see");
        if (!this->before(id, place) || this->is_within(this->owner(place.block), id))
            return misuse(id, "comes after its user");
        return {};
    }

    /// The usual case, decided without building an error: a first result of the block that is being appended to.
    [[nodiscard]] bool plainly_usable(Handle operand, Place place) const {
        // The slot of the id that means none is in no block.
        return this->has_slot(operand.id) && operand.stamp == identity_.stamp() + this->generation(operand.id) &&
               !place.next && this->block_of(operand.id) == place.block && this->result_count(operand.id) > 0;
    }
    [[nodiscard]] bool plainly_usable(Checked operand, Place place) const {
        return operand && plainly_usable(*operand, place);
    }

    template <NodeKind K, std::convertible_to<Result<Handle>>... Inputs>
    [[gnu::flatten]] Result<Handle> add_at(Place place, K fields, const Inputs&... operands) {
        static_assert(takes_operands<K>(sizeof...(Inputs)), "graft: wrong number of operands for this kind");
        if (identity_.is_watched() || result_count_of(fields) > max_results ||
            !(plainly_usable(operands, place) && ...)) [[unlikely]]
            return add_carefully(place, std::move(fields), operands...);
        return stamped(insert(place, std::move(fields), std::array<ValueId, sizeof...(Inputs)>{bare(operands)...}));
    }
    template <NodeKind K>
    Result<Handle> add_at(Place place, K fields, std::span<const Handle> operands) {
        if (!takes_operands<K>(operands.size()))
            return fail(concat("'", kind_info<K>.name, "' does not take ", operands.size(), " operands"));
        return add_all(place, std::move(fields), operands);
    }

    template <NodeKind K, class... Inputs>
    [[gnu::noinline]] Result<Handle> add_carefully(Place place, K fields, const Inputs&... operands) {
        return add_all(place, std::move(fields), std::array<Result<Handle>, sizeof...(Inputs)>{operands...});
    }

    template <NodeKind K, class Handles>
    Result<Handle> add_all(Place place, K fields, const Handles& operands) {
        GRAFT_TRY(editable());
        if (result_count_of(fields) > max_results)
            return fail(concat("'", kind_info<K>.name, "' cannot have ", result_count_of(fields), " results"));
        Buffer<ValueId> values;
        for (const auto& operand : operands) {
            if (!plainly_usable(operand, place)) GRAFT_TRY(usable(operand, place, kind_info<K>.merges));
            values.push_back(bare(operand));
        }
        return stamped(insert(place, std::move(fields), values));
    }

    Identity identity_;
};

}  // namespace graft
