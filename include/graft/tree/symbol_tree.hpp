#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <graft/support/result.hpp>
#include <graft/tree/graph.hpp>
#include <graft/tree/verify.hpp>
#include <vector>

namespace graft {

/// A user's reference to a node, or to one of its results. It knows its tree, and whether the node was erased.
struct Handle {
    NodeId id;
    std::uint32_t stamp = 0;

    friend constexpr bool operator==(Handle, Handle) = default;
};

/// Nodes in program order. The members that take handles check them, and take a failed Result for a handle too,
/// so that calls nest. Those inherited from Graph take bare ids and check nothing.
template <class D>
class SymbolTree : public Graph<D> {
    using Base = Graph<D>;
    using Checked = const Result<Handle>&;

public:
    using Underived = SymbolTree;
    using Base::add_block;
    using Base::erase;
    using Base::replace_uses;
    using Base::set_operand;

    [[nodiscard]] Handle handle(NodeId node) const {
        // Written as one word: a caller that copies it whole would otherwise wait for two stores.
        constexpr int id_shift = std::endian::native == std::endian::little ? 0 : 32;
        const std::uint32_t stamp = stamp_ + this->generation(node);
        return std::bit_cast<Handle>((std::uint64_t{node.index} << id_shift) |
                                     (std::uint64_t{stamp} << (32 - id_shift)));
    }
    [[nodiscard]] bool contains(Handle node) const {
        return this->is_slot(node.id) && node.stamp == stamp_ + this->generation(node.id);
    }

    Result<NodeId> node(Checked given) const {
        GRAFT_TRY(given);
        if (!contains(*given)) return fail("the node was erased, or is of another tree");
        return this->producer(value_of(given->id));
    }

    Result<Handle> output(Checked given, std::size_t index) const {
        GRAFT_LET(id, node(given));
        if (index >= this->result_count(id)) return misuse(id, "has no result ", index);
        return handle(NodeId{id.index + index});
    }

    Result<Handle> input(Checked given, std::size_t index) const {
        GRAFT_LET(id, node(given));
        if (index >= this->operand_count(id)) return misuse(id, "has no operand ", index);
        return handle(NodeId{this->operand(id, index).index});
    }

    template <NodeKind K>
    Result<K> get(Checked given) const {
        GRAFT_LET(id, node(given));
        if (!is<K>(*this, id)) return misuse(id, "is not a '", kind_info<K>.name, "'");
        return this->template fields<K>(id);
    }

    template <NodeKind K>
    Result<> set(Checked given, K fields) {
        GRAFT_LET(old, get<K>(given));
        GRAFT_LET(id, node(given));
        if (result_count_of(old) != result_count_of(fields)) return misuse(id, "cannot change its number of results");
        this->set_fields(id, std::move(fields));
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

    template <NodeKind K, std::convertible_to<Result<Handle>>... Inputs>
    Result<Handle> add_in(const Result<BlockId>& block, K fields, const Inputs&... operands) {
        GRAFT_TRY(block);
        if (!this->is_block(*block)) return fail("the block was erased, or is of another tree");
        return add_at(Place{*block}, std::move(fields), operands...);
    }
    /// For a number of operands that is only known at run time.
    template <NodeKind K>
    Result<Handle> add_in(BlockId block, K fields, std::span<const Handle> operands) {
        if (!this->is_block(block)) return fail("the block was erased, or is of another tree");
        if (!takes_operands<K>(operands.size()))
            return fail(concat("'", kind_info<K>.name, "' does not take ", operands.size(), " operands"));
        std::vector<ValueId> values;
        for (const Handle operand : operands) {
            GRAFT_TRY(usable<K>(operand, Place{block}));
            values.push_back(value_of(operand.id));
        }
        return handle(this->insert(Place{block}, std::move(fields), values));
    }

    template <NodeKind K, std::convertible_to<Result<Handle>>... Inputs>
    Result<Handle> add_before(Checked position, K fields, const Inputs&... operands) {
        GRAFT_LET(id, node(position));
        return add_at(this->place_before(id), std::move(fields), operands...);
    }
    template <NodeKind K, std::convertible_to<Result<Handle>>... Inputs>
    Result<Handle> add_after(Checked position, K fields, const Inputs&... operands) {
        GRAFT_LET(id, node(position));
        return add_at(this->place_after(id), std::move(fields), operands...);
    }

    Result<BlockId> add_block(Checked given) {
        GRAFT_LET(id, node(given));
        if (!info_of(*this, id).owns_blocks) return misuse(id, "cannot own blocks");
        return Base::add_block(id);
    }

    Result<> set_operand(Checked user, std::size_t index, Checked operand) {
        GRAFT_TRY(input(user, index));
        GRAFT_LET(id, node(user));
        GRAFT_TRY(usable(operand, this->place_before(id), info_of(*this, id).merges));
        Base::set_operand(id, index, value_of(operand->id));
        return {};
    }

    /// The node that gives `value` keeps its own use of `old`, so a value can be wrapped.
    Result<> replace_uses(Checked old, Checked value) {
        GRAFT_TRY(node(old));
        GRAFT_LET(wrapper, node(value));
        std::vector<NodeId> users;
        for (const NodeId user : this->users(value_of(old->id))) {
            if (user == wrapper) continue;
            GRAFT_TRY(usable(value, this->place_before(user), info_of(*this, user).merges));
            users.push_back(user);
        }
        for (const NodeId user : users) {
            for (std::size_t index = 0; index < this->operand_count(user); ++index) {
                if (this->operand(user, index) == value_of(old->id))
                    Base::set_operand(user, index, value_of(value->id));
            }
        }
        return {};
    }

    /// Fails while anything outside the node uses a value of it or of its blocks.
    Result<> erase(Checked given) {
        GRAFT_LET(id, node(given));
        NodeId user = user_outside(*this, id, [](NodeId) { return false; });
        for (std::size_t index = 0; index < this->result_count(id); ++index) {
            for (const NodeId each : this->users(this->result(id, index)))
                user = is_within(*this, each, id) ? user : each;
        }
        if (user) return misuse(id, "is still used by '", info_of(*this, user).name, "'");
        Base::erase(id);
        return {};
    }

private:
    template <class... Parts>
    [[gnu::cold]] tl::unexpected<Error> misuse(NodeId id, const Parts&... what) const {
        return fail(concat("'", info_of(*this, id).name, "' ", what...), this->span(id));
    }

    /// Whether a node at `place` can have this operand.
    Result<> usable(Checked operand, Place place, bool merges) const {
        GRAFT_LET(id, node(operand));
        if (operand->id.index - id.index >= this->result_count(id)) return misuse(id, "has no result");
        if (merges) return {};
        if (!is_in_scope(*this, id, place.block)) return misuse(id, "is in a block that its user cannot see");
        const NodeId outer = this->owner(place.block);
        const NodeId last = this->last(place.block);
        const bool defined = place.next
                                 ? this->before(id, place.next)
                                 : !outer || this->before(id, outer) ||
                                       (last && (is_within(*this, id, last) || this->before(id, last))) ||
                                       (id != outer && is_within(*this, id, outer) && earlier_block(id, place.block));
        if (!defined || (graft::first_block(*this, id) && is_within(*this, outer, id)))
            return misuse(id, "comes after its user");
        return {};
    }
    template <NodeKind K>
    Result<> usable(Checked operand, Place place) const {
        return usable(operand, place, kind_info<K>.merges);
    }

    /// Whether `inner` lies in an earlier block of the owner of `block`.
    [[nodiscard]] bool earlier_block(NodeId inner, BlockId block) const {
        while (this->owner(this->block_of(inner)) != this->owner(block)) inner = this->owner(this->block_of(inner));
        return this->block_of(inner) < block;
    }

    /// The usual case, decided without building an error: a first result of the block that is being appended to.
    [[nodiscard]] bool plainly_usable(Handle operand, Place place) const {
        return contains(operand) && !place.next && this->block_of(operand.id) == place.block &&
               this->result_count(operand.id) > 0;
    }
    [[nodiscard]] bool plainly_usable(Checked operand, Place place) const {
        return operand && plainly_usable(*operand, place);
    }
    static ValueId bare(Handle operand) { return value_of(operand.id); }
    static ValueId bare(Checked operand) { return value_of(operand->id); }

    template <NodeKind K, class... Inputs>
    [[gnu::flatten]] Result<Handle> add_at(Place place, K fields, const Inputs&... operands) {
        static_assert(takes_operands<K>(sizeof...(Inputs)), "graft: wrong number of operands for this kind");
        if (!(plainly_usable(operands, place) && ...)) [[unlikely]]
            return add_checked(place, std::move(fields), operands...);
        return handle(
            this->insert(place, std::move(fields), std::array<ValueId, sizeof...(Inputs)>{bare(operands)...}));
    }

    template <NodeKind K, class... Inputs>
    [[gnu::noinline]] Result<Handle> add_checked(Place place, K fields, const Inputs&... operands) {
        for (Checked operand : std::array<Result<Handle>, sizeof...(Inputs)>{operands...})
            GRAFT_TRY(usable<K>(operand, place));
        return handle(
            this->insert(place, std::move(fields), std::array<ValueId, sizeof...(Inputs)>{bare(operands)...}));
    }

    // Time and address tell trees apart with no counter that threads would share. A copy accepts the same handles.
    std::uint32_t stamp_ = static_cast<std::uint32_t>(
        ((static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()) ^
          (reinterpret_cast<std::uintptr_t>(this) << 20)) *
         0x9E3779B97F4A7C15) >>
        32);
};

}  // namespace graft
