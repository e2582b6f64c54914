#pragma once

// Functions nest as the dominator tree of the control flow does, so whatever reaches a block unchanged is in its scope.
// A block that several paths reach is made once all are known, in the innermost function that holds them all.

#include <graft/anf/module.hpp>
#include <graft/python/adapter/program.hpp>

namespace graft::anf::lowering {

/// Appends nodes to the current block, joins paths, and knows the current value of each SSA variable.
class Flow {
protected:
    Flow(const py::Program& source, Module& module) : source_(source), module_(module) {}

    struct Entry {
        py::VariableId variable;
        ValueId value;
    };
    /// A point that several paths may reach. Each passes what it carries, and then a value for each Merge.
    struct Join {
        NodeId merges;
        std::size_t mark;
        Buffer<BlockId> paths{};
        Buffer<ValueId> passed{};
        /// What the first path assigned. A variable that has no Merge is the same on all, or is not read again.
        Buffer<Entry> assigned{};
        /// Merges whose variables come in cells instead.
        NodeId boxed{};
    };
    struct Arms {
        BlockId yes;
        BlockId no;
    };
    using Carried = std::array<ValueId, 2>;

    template <NodeKind K>
    ValueId add(K fields, std::span<const ValueId> operands) {
        return value_of(module_.put(Place{block_}, fields, operands, here_));
    }
    template <NodeKind K, std::same_as<ValueId>... Values>
    ValueId add(K fields, Values... operands) {
        return add(fields, std::span<const ValueId>{std::array<ValueId, sizeof...(Values)>{operands...}});
    }
    /// Adds the node that ends the current block.
    template <NodeKind K, class... Operands>
    void end(K fields, const Operands&... operands) {
        add(fields, operands...);
        block_ = {};
    }

    ValueId constant(Literal literal, std::string_view text) {
        return add(Constant{{}, literal, module_.symbols.borrow(text)});
    }
    ValueId none() { return constant(Literal::none, "None"); }
    ValueId boolean(bool value) { return constant(Literal::boolean, value ? "True" : "False"); }

    /// One for the whole outermost function, so that every block sees it.
    ValueId nothing() {
        const BlockId outermost = module_.first_block(module_.last(module_.body()));
        if (!nothing_ || module_.block_of(nothing_) != outermost) {
            NodeId first = module_.first(outermost);
            while (is<Parameter>(module_, first)) first = module_.next(first);
            nothing_ = module_.put({outermost, first}, Nothing{}, {}, here_);
        }
        return value_of(nothing_);
    }

    ValueId named(ValueId value, py::VariableId variable) {
        Symbol& name = module_.origins.at(module_.producer(value)).name;
        if (!name) name = source_.variables[variable].name;
        return value;
    }

    // Variables.

    ValueId current(py::VariableId variable) { return current_[variable] ? current_[variable] : nothing(); }
    void set(py::VariableId variable, ValueId value) {
        trail_.push_back({variable, std::exchange(current_.at(variable), value)});
    }
    [[nodiscard]] std::size_t mark() const { return trail_.size(); }
    void rewind(std::size_t mark) {
        while (trail_.size() > mark) {
            const Entry old = trail_.pop_back();
            current_.at(old.variable) = old.value;
        }
    }

    /// Visits the variables of the run of Merges that starts at `node`.
    template <class Visit>
    void for_each_merged(NodeId node, Visit visit) const {
        for (; is<py::Merge>(source_, node); node = source_.next(node)) visit(source_.fields<py::Merge>(node).variable);
    }

    // Blocks.

    [[nodiscard]] ValueId function_of(BlockId block) const { return value_of(module_.owner(block)); }

    BlockId open(ValueId function) {
        const BlockId block = module_.add_block(module_.producer(function));
        const std::uint32_t depth = blocks_[parent(block)].depth + 1;
        blocks_.at(block) = {.depth = depth};
        return block;
    }

    /// A block goes before the others in its function, since they may jump to it, and after every other value.
    BlockId new_block(std::string_view purpose, BlockId home) {
        NodeId& first = blocks_.at(home).first_block;
        first = module_.put({home, first}, Function{}, {}, {here_.span, module_.symbols.borrow(purpose), here_.scope});
        return open(value_of(first));
    }

    Arms branch(ValueId condition) {
        const BlockId yes = new_block("then", block_);
        const BlockId no = new_block("else", block_);
        end(Jump{}, add(Switch{}, condition, function_of(yes), function_of(no)));
        return {yes, no};
    }

    void arrive(Join& join, Carried carried = {}) {
        if (!block_) return;
        for (const ValueId value : carried) {
            if (value) join.passed.push_back(value);
        }
        for_each_merged(join.merges, [&](py::VariableId variable) { join.passed.push_back(current(variable)); });
        if (join.paths.empty()) {
            for (const Entry old : trail_.from(join.mark))
                join.assigned.push_back({old.variable, current_[old.variable]});
        }
        join.paths.push_back(std::exchange(block_, {}));
    }

    /// Opens the block where the paths meet, and gives the first `count` values that they passed.
    Carried land(const Join& join, std::size_t count = 0) {
        rewind(join.mark);
        block_ = {};
        if (join.paths.empty()) return {};
        const std::size_t width = join.passed.size() / join.paths.size();
        block_ = join.paths.size() == 1 ? join.paths[0] : meet(join, width);
        for (const Entry entry : join.assigned) {
            // What only the first path computed is out of scope here.
            const BlockId home = entry.value ? module_.block_of(module_.producer(entry.value)) : BlockId{};
            const bool is_seen = join.paths.size() == 1 || blocks_[home].depth < blocks_[block_].depth;
            set(entry.variable, is_seen ? entry.value : ValueId{});
        }
        std::size_t index = 0;
        const auto receive = [&] { return join.paths.size() == 1 ? join.passed[index++] : add(Parameter{}); };
        Carried carried;
        for (std::size_t each = 0; each < count; ++each) carried[each] = receive();
        for_each_merged(join.merges, [&](py::VariableId variable) { set(variable, named(receive(), variable)); });
        return carried;
    }

    /// Jumps to a new block that has a parameter for each Merge, and goes on in it.
    BlockId enter_loop(NodeId merges) {
        const BlockId header = new_block("loop", block_);
        repeat(header, merges);
        block_ = header;
        for_each_merged(merges, [&](py::VariableId variable) { set(variable, named(add(Parameter{}), variable)); });
        if (module_.first(header)) with_parameters_.push_back(module_.owner(header));
        return header;
    }

    void repeat(BlockId header, NodeId merges) {
        if (!block_) return;
        operands_.clear();
        operands_.push_back(function_of(header));
        for_each_merged(merges, [&](py::VariableId variable) { operands_.push_back(current(variable)); });
        end(Jump{}, operands_.from(0));
    }

    const py::Program& source_;
    Module& module_;
    /// None where the code cannot be reached.
    BlockId block_;
    Origin here_;
    Buffer<ValueId> operands_;
    Buffer<NodeId> with_parameters_;

private:
    struct BlockFacts {
        std::uint32_t depth = 0;
        NodeId first_block{};
    };

    [[nodiscard]] BlockId parent(BlockId block) const { return module_.block_of(module_.owner(block)); }

    BlockId meet(const Join& join, std::size_t width) {
        BlockId home = join.paths[0];
        // Neighbouring paths are close to each other, where the first and the last of a long `elif` are not.
        for (std::size_t path = 1; path < join.paths.size(); ++path) {
            BlockId a = join.paths[path - 1];
            for (BlockId b = join.paths[path]; a != b;) {
                BlockId& deeper = blocks_[a].depth > blocks_[b].depth ? a : b;
                deeper = parent(deeper);
            }
            if (blocks_[a].depth < blocks_[home].depth) home = a;
        }
        const BlockId joined = new_block("join", home);
        for (std::size_t path = 0; path < join.paths.size(); ++path) {
            operands_.clear();
            operands_.push_back(function_of(joined));
            operands_.append(join.passed.from(path * width).first(width));
            module_.put(Place{join.paths[path]}, Jump{}, operands_, here_);
        }
        if (width > 0) with_parameters_.push_back(module_.owner(joined));
        return joined;
    }

    NodeId nothing_;
    SideTable<py::VariableId, ValueId> current_;
    /// What each assignment replaced.
    Buffer<Entry> trail_;
    SideTable<BlockId, BlockFacts> blocks_;
};

}  // namespace graft::anf::lowering
