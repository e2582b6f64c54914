#pragma once

#include <graft/python/adapter/scopes.hpp>
#include <graft/python/adapter/ssa.hpp>

namespace graft::py::lowering {

/// Appends nodes to the current block, and reads and binds variables.
class Builder {
protected:
    Builder(Program& program, const Scopes& scopes)
        : program_(program), ast_(program.source.ast), scopes_(scopes), ssa_(program) {}

    struct Context {
        BlockId block;
        ScopeId scope;
        AstId statement{};
        Origin::Quoting quoting = Origin::Quoting::none;
        /// Otherwise no rule can match here, and the resolver is spared its questions.
        bool resolves = true;
    };

    template <NodeKind K>
    [[gnu::flatten]] NodeId add(K fields, AstId syntax, std::initializer_list<NodeId> operands = {},
                                const Meaning* meaning = nullptr) {
        std::array<ValueId, 3> values;
        std::size_t count = 0;
        for (const NodeId operand : operands) {
            if (operand) values[count++] = value_of(operand);
        }
        return program_.put(Place{at_.block}, fields, {values.data(), count},
                            {syntax, at_.statement, at_.quoting, meaning});
    }

    /// Operands are held one by one, and `gather` makes a node of those held since `mark`.
    [[nodiscard]] std::size_t mark() const { return held_.size(); }
    void hold(NodeId operand) { held_.push_back(value_of(operand)); }
    [[nodiscard]] std::span<const ValueId> held(std::size_t mark) const { return held_.from(mark); }
    template <NodeKind K>
    [[gnu::flatten]] NodeId gather(K fields, AstId syntax, std::size_t mark) {
        const NodeId node = program_.put(Place{at_.block}, fields, held(mark), {syntax, at_.statement, at_.quoting});
        held_.truncate(mark);
        return node;
    }

    /// Lowers into a new block of `owner`.
    template <class Lower>
    void in_block(NodeId owner, Lower lower, ScopeId scope = {}) {
        const Context outer = at_;
        at_ = {program_.add_block(owner), scope ? scope : outer.scope, {}, outer.quoting};
        program_.scope_of.at(at_.block) = at_.scope;
        if (scope) program_.scopes[scope].block = at_.block;
        lower();
        at_ = outer;
    }

    /// Lowers code that runs apart from the code around it.
    template <class Lower>
    void in_scope(NodeId owner, ScopeId scope, Lower lower) {
        const bool reachable = std::exchange(ssa_.reachable, true);
        const std::size_t start = ssa_.mark();
        in_block(owner, lower, scope);
        ssa_.rewind(start);
        ssa_.reachable = reachable;
    }

    [[nodiscard]] const Meaning* meaning_of(NodeId node) const { return program_.origins[node].meaning; }

    const Meaning* meaning_of(VariableId id) {
        Variable& variable = program_.variables[id];
        if (variable.storage == Storage::global && at_.resolves && !std::exchange(asked_.at(id), true))
            variable.meaning = program_.names->global(program_.name_of(id));
        return at_.resolves ? variable.meaning : nullptr;
    }

    NodeId read(AstId name) {
        const VariableId id = scopes_.variable(name);
        if (program_.variables[id].storage != Storage::ssa) return add(Load{{}, id}, name, {}, meaning_of(id));
        const NodeId definition = program_.producer(ssa_.read(id));
        return add(Read{{}, id}, name, {definition}, meaning_of(definition));
    }

    NodeId bind(AstId name, NodeId value, AstId syntax) {
        const VariableId id = scopes_.variable(name);
        const Meaning* meaning = meaning_of(value);
        Variable& variable = program_.variables[id];
        if (variable.bindings == 1 && variable.storage <= Storage::cell && !program_.scopes[variable.scope].exposed)
            variable.meaning = meaning;
        if (variable.storage != Storage::ssa) return add(Store{{}, id}, syntax, {value});
        const NodeId node = add(Bind{{}, id}, syntax, {value}, meaning);
        ssa_.define(id, node);
        return node;
    }

    void unbind(AstId name) {
        const VariableId id = scopes_.variable(name);
        if (program_.variables[id].storage != Storage::ssa) return (void)add(Delete{{}, id}, name);
        ssa_.define(id, add(Unbind{{}, id}, name, {program_.producer(ssa_.read(id))}));
    }

    /// `self` is what the first parameter is, if that is known.
    void parameters(AstId list, const Meaning* self) {
        for (const AstId parameter : ast_.children(list)) {
            const AstId name = ast_.child(parameter, 0);
            const VariableId id = scopes_.variable(name);
            const Parameter fields{
                {}, id, ast_[parameter].parameter_kind(), static_cast<bool>(ast_.child(parameter, 2))};
            const NodeId node = add(fields, parameter, {}, std::exchange(self, nullptr));
            program_.variables[id].storage == Storage::ssa ? ssa_.define(id, node) : (void)bind(name, node, parameter);
        }
    }

    Program& program_;
    const Ast& ast_;
    const Scopes& scopes_;
    Ssa ssa_;
    Context at_{};

private:
    Buffer<ValueId> held_;
    SideTable<VariableId, bool> asked_;
};

}  // namespace graft::py::lowering
