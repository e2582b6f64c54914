#pragma once

#include <cstdint>
#include <graft/tree/nesting.hpp>
#include <graft/tree/notes.hpp>
#include <graft/tree/order.hpp>
#include <graft/tree/queries.hpp>
#include <graft/tree/slots.hpp>
#include <graft/tree/uses.hpp>
#include <span>

namespace graft {

/// The model of Tree under SymbolTree, for adapters that know what they build. It works on bare ids, and checks them
/// only with GRAFT_ASSERT. The id of an erased node may be given out again.
template <class D>
class Graph {
public:
    using Underived = Graph;
    using Dialect = D;
    using Node = NodeId;
    using Value = ValueId;
    using Block = BlockId;
    static constexpr bool may_write = D::may_write;

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool holds(Node node) const { return slots_.holds(node); }
    [[nodiscard]] bool holds(Value value) const {
        const Node node = has_slot(Node{value.index}) ? producer(value) : Node{};
        return holds(node) && value.index - node.index < result_count(node);
    }
    [[nodiscard]] bool holds(Block block) const { return blocks_.holds(block); }

    [[nodiscard]] Block body() const { return Nesting::body; }
    [[nodiscard]] Node first(Block block) const { return blocks_[block].first; }
    [[nodiscard]] Node last(Block block) const { return blocks_[block].last; }
    [[nodiscard]] Node next(Node node) const { return slots_[node].next; }
    [[nodiscard]] Node previous(Node node) const { return slots_[node].previous; }
    [[nodiscard]] Block block_of(Node node) const { return slots_[node].block; }
    [[nodiscard]] Node owner(Block block) const { return blocks_[block].owner; }
    [[nodiscard]] Block first_block(Node node) const { return owned_[node].first; }
    [[nodiscard]] Block next_block(Block block) const { return blocks_[block].next; }
    [[nodiscard]] Place place_before(Node node) const { return {block_of(node), node}; }
    [[nodiscard]] Place place_after(Node node) const { return {block_of(node), next(node)}; }

    [[nodiscard]] KindId kind(Node node) const { return slots_[node].kind; }
    /// A node that runs blocks has the effects of all that was ever put into them.
    [[nodiscard]] Effects effects(Node node) const { return slots_[node].effects; }
    template <NodeKind K>
    [[nodiscard]] const K& fields(Node node) const {
        GRAFT_ASSERT(kind(node) == D::template id<K>, "the node is of another kind");
        return fields_.template get<K>(slots_[node].cell);
    }

    [[nodiscard]] std::size_t operand_count(Node node) const { return slots_[node].operand_count; }
    [[nodiscard]] Value operand(Node node, std::size_t index) const { return uses_.value(use(node, index)); }
    [[nodiscard]] std::size_t result_count(Node node) const { return slots_.result_count(node); }
    [[nodiscard]] Value result(Node node, std::size_t index = 0) const { return Value{node.index + index}; }
    [[nodiscard]] Node producer(Value value) const { return slots_.producer(value); }
    /// One for each use, in no fixed order.
    [[nodiscard]] auto users(Value value) const { return uses_.users(slots_[Node{value.index}].first_use); }

    [[nodiscard]] bool sees(Block block, Node definer) const { return blocks_.sees(block, block_of(definer)); }
    [[nodiscard]] bool is_deferred(Node node) const { return blocks_[block_of(node)].is_deferred; }
    /// The node around it at this depth; itself if it is no deeper.
    [[nodiscard]] Node at_depth(Node node, std::uint32_t level) const {
        return depth(node) <= level ? node : owner(blocks_.at_depth(block_of(node), level + 1));
    }
    [[nodiscard]] bool is_within(Node inner, Node outer) const {
        return inner && at_depth(inner, depth(outer)) == outer;
    }

    /// Program order, in which a node comes before what it owns.
    [[nodiscard]] bool before(Node a, Node b) const {
        if (block_of(a) == block_of(b)) return order_.before(*this, a, b);
        const Node first = at_depth(a, depth(b));
        const Node second = at_depth(b, depth(a));
        if (first == second) return first == a;
        if (block_of(first) == block_of(second)) return order_.before(*this, first, second);
        const auto [left, right] = blocks_.fork(block_of(first), block_of(second));
        return owner(left) == owner(right) ? left < right : order_.before(*this, owner(left), owner(right));
    }
    [[nodiscard]] bool before(Node node, Place place) const {
        if (place.next) return before(node, place.next);
        if (const Node end = last(place.block)) return is_within(node, end) || before(node, end);
        const Node outer = owner(place.block);
        if (node == outer || !is_within(node, outer)) return node == outer || before(node, outer);
        return blocks_.at_depth(block_of(node), blocks_[place.block].depth) < place.block;
    }

    [[nodiscard]] Node next_writer(Node from, Node limit) const {
        // Matched nodes are mostly close together, and then a few steps are cheaper than the index.
        for (int steps = 0; steps < 16; ++steps) {
            from = next(from);
            if (!from || from == limit) return {};
            if (has(effects(from), Effects::writes)) return from;
        }
        const Node writer = order_.next_writer(*this, from);
        return writer && (!limit || before(writer, limit)) ? writer : Node{};
    }

    [[nodiscard]] const Note& note(Node node) const { return notes_[node]; }
    [[nodiscard]] bool has_notes() const { return !notes_.empty(); }
    Note& annotate(Node node) { return notes_.at(node); }
    [[nodiscard]] Span span(Node node) const { return note(node).spans.empty() ? Span{} : note(node).spans.front(); }
    void inherit(Node heir, std::span<const Node> fused, std::string_view rule, bool gives_result) {
        if (!notes_.empty()) notes_.inherit(heir, fused, rule, gives_result);
    }

    void reserve(std::size_t nodes) {
        slots_.reserve(nodes);
        uses_.reserve(nodes);
    }

    template <NodeKind K>
    Node insert(Place place, K fields, std::span<const Value> operands) {
        GRAFT_ASSERT(takes_operands<K>(operands.size()), "wrong number of operands");
        const Node node =
            kind_info<K>.results > 1 ? slots_.allocate_with_results(result_count_of(fields)) : slots_.allocate();
        Slot& slot = slots_[node];
        slot.kind = D::template id<K>;
        slot.effects = effects_of(fields);
        fields_.put(slot.cell, std::move(fields));
        attach(node, operands);
        link(node, place);
        ++size_;
        return node;
    }
    template <NodeKind K>
    Node insert(Node before, K fields, std::span<const Value> operands) {
        return insert(place_before(before), std::move(fields), operands);
    }

    /// Does at once what inserting a node, replacing the uses of `node` and erasing that would, if it can.
    /// Both have one result, and no blocks or notes.
    template <NodeKind K>
    bool recast(Node node, K fields, std::span<const Value> operands) {
        Slot& slot = slots_[node];
        if ((may_write && slot.effects != effects_of(fields)) ||
            (D::has_blocks && effects_of(fields) != Effects::none) || !slots_.can_renew(node)) {
            return false;
        }
        fields_.release(slot.kind, slot.cell);
        fields_.put(slot.cell, fields);
        slot.kind = D::template id<K>;
        slot.effects = effects_of(fields);
        ++slot.generation;
        set_operands(node, operands);
        return true;
    }

    Block add_block(Node node) {
        const Block block = blocks_.add(node);
        blocks_.place(block, block_of(node), info_of(*this, node));
        Owned& owned = owned_.at(node);
        (owned.last ? blocks_[owned.last].next : owned.first) = block;
        return owned.last = block;
    }

    template <NodeKind K>
    void set_fields(Node node, K fields) {
        GRAFT_ASSERT(kind(node) == D::template id<K>, "the node is of another kind");
        const Place place = place_after(node);
        unlink(node);
        slots_[node].effects = effects_of(fields) | (graft::first_block(*this, node) ? effects(node) : Effects::none);
        fields_.release(kind(node), slots_[node].cell);
        fields_.put(slots_[node].cell, std::move(fields));
        link(node, place);
    }

    void set_operand(Node node, std::size_t index, Value value) { retarget(use(node, index), value); }

    void set_operands(Node node, std::span<const Value> operands) {
        detach(node);
        attach(node, operands);
    }

    void replace_uses(Value old, Value value) {
        if (old == value) return;
        while (const UseId use = first_use(old)) retarget(use, value);
    }

    void move(Node node, Place place) {
        if (place.next == node) return;
        const bool changes_block = block_of(node) != place.block;
        unlink(node);
        link(node, place);
        if (!changes_block || !graft::first_block(*this, node)) return;
        for (Node inner = node, end = skip(*this, node); inner != end; inner = successor(*this, inner)) {
            for (const Block block : blocks_of(*this, inner))
                blocks_.place(block, block_of(inner), info_of(*this, inner));
        }
    }

    void move(Node node, Node before) { move(node, place_before(before)); }

    /// Erases a node and all that it owns. Nothing else may use their results.
    void erase(Node node) {
        GRAFT_ASSERT(holds(node), "the node was erased");
        if (graft::first_block(*this, node)) [[unlikely]]
            erase_blocks(node);
        detach(node);
        unlink(node);
        release(node);
    }

protected:
    [[nodiscard]] bool has_slot(Node node) const { return slots_.has_row(node); }
    [[nodiscard]] std::uint8_t generation(Node node) const { return slots_[node].generation; }
    /// Returns what it was.
    bool reuse_ids(bool allowed) { return std::exchange(slots_.reuses_ids, allowed); }
    void retire_ids_of(const Graph& later) {
        slots_.retire_ids_of(later.slots_);
        blocks_.retire_ids_of(later.blocks_);
    }

private:
    using Slot = typename Slots<D>::Slot;
    struct Owned {
        Block first;
        Block last;
    };

    [[nodiscard]] UseId use(Node node, std::size_t index) const {
        GRAFT_ASSERT(index < operand_count(node), "no such operand");
        return UseId{slots_[node].operands.index + index};
    }
    UseId& first_use(Value value) { return slots_[Node{value.index}].first_use; }
    [[nodiscard]] std::uint32_t depth(Node node) const { return blocks_[block_of(node)].depth; }

    void release(Node node) {
        fields_.release(kind(node), slots_[node].cell);
        notes_.forget(node);
        slots_.release(node);
        --size_;
    }

    void attach(Node node, std::span<const Value> operands) {
        UseId use = slots_[node].operands = uses_.allocate(operands.size());
        slots_[node].operand_count = static_cast<std::uint32_t>(operands.size());
        for (const Value value : operands) {
            uses_.link(use, node, value, first_use(value));
            ++use.index;
        }
    }

    void detach(Node node) {
        const UseId first = slots_[node].operands;
        const std::uint32_t count = slots_[node].operand_count;
        for (UseId use = first; use.index < first.index + count; ++use.index)
            uses_.unlink(use, first_use(uses_.value(use)));
        uses_.release(first, count);
    }

    void retarget(UseId use, Value value) {
        uses_.unlink(use, first_use(uses_.value(use)));
        uses_.link(use, uses_.user(use), value, first_use(value));
    }

    void link(Node node, Place place) {
        Nesting::Row& block = blocks_[place.block];
        Slot& slot = slots_[node];
        slot.block = place.block;
        slot.next = place.next;
        slot.previous = std::exchange(place.next ? slots_[place.next].previous : block.last, node);
        (slot.previous ? slots_[slot.previous].next : block.first) = node;
        if (!order_.empty()) order_.add(*this, node);
        if constexpr (D::has_blocks)
            spread(slot.effects & (Effects::reads | Effects::writes | Effects::raises), block.owner);
    }

    void unlink(Node node) {
        if (!order_.empty()) order_.remove(*this, node);
        const Slot& slot = slots_[node];
        (slot.previous ? slots_[slot.previous].next : blocks_[slot.block].first) = slot.next;
        (slot.next ? slots_[slot.next].previous : blocks_[slot.block].last) = slot.previous;
    }

    void spread(Effects inner, Node node) {
        for (; node && (effects(node) & inner) != inner && !D::infos[kind(node)].deferred_blocks;
             node = owner(block_of(node))) {
            if (!order_.empty()) order_.remove(*this, node);
            slots_[node].effects = effects(node) | inner;
            if (!order_.empty()) order_.add(*this, node);
        }
    }

    [[gnu::noinline]] void erase_blocks(Node node) {
        Buffer<Node> doomed;
        for (Node inner = node, end = skip(*this, node); inner != end; inner = successor(*this, inner))
            doomed.push_back(inner);
        for (const Node inner : doomed.from(1)) {
            detach(inner);
            if (!order_.empty()) order_.remove(*this, inner);
        }
        for (const Node inner : doomed) {
            for (const Block block : blocks_of(*this, inner)) blocks_[block].owner = {};
            owned_.at(inner) = {};
            if (inner != node) release(inner);
        }
    }

    Slots<D> slots_;
    Nesting blocks_;
    SideTable<Node, Owned> owned_;
    Uses uses_;
    FieldStore<typename D::Kinds> fields_;
    Notes notes_;
    mutable Order order_;
    std::size_t size_ = 0;
};

}  // namespace graft
