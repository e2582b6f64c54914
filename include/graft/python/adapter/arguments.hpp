#pragma once

#include <graft/python/adapter/scalar.hpp>

namespace graft::py {

/// What a node passes for each parameter of a tabled operation, however it is spelled.
struct Arguments {
    /// A value; or else a literal, from a default or from a layer's constructor; or else something unknown.
    struct Given {
        ValueId value{};
        std::string_view literal{};
        bool is_set = false;
    };

    std::array<Given, max_parameters> given{};
    /// It has arguments that the operation has no parameter for.
    bool has_more = false;

    [[nodiscard]] bool has_default(const Program& program, const Operation& operation, std::size_t index) const {
        return equals(program, given[index], operation.signature.entries[index].fallback);
    }

    static bool equals(const Program& program, const Given& argument, std::string_view literal) {
        if (!argument.value && argument.literal == literal) return !literal.empty();
        const std::optional<Scalar> scalar =
            argument.value ? scalar_of(program, argument.value) : read_scalar(argument.literal);
        return scalar && scalar == read_scalar(literal);
    }
};

/// The layer that calling `callee` makes, if making it has no effect: it has no weights to draw.
inline SpellingId plain_layer(const Program& program, NodeId callee) {
    const Spellings& table = program.names->spellings();
    const Meaning* meaning = program.origins[callee].meaning;
    const bool is_named = meaning != nullptr && meaning->is == Meaning::Is::named;
    const SpellingId layer = is_named ? table.find(Spelling::Form::layer, meaning->path) : SpellingId{};
    return layer && !table[layer].constructor.open ? layer : SpellingId{};
}

/// The same for a call that makes it, as in `ops.Sigmoid()(x)`.
inline SpellingId layer_made_by(const Program& program, NodeId node) {
    return is<Call>(program, node) ? plain_layer(program, program.source_of(node, 0)) : SpellingId{};
}

namespace detail {

/// Binds arguments to one signature as Python does, and hands them on to the operation's parameters by name.
class Binder {
public:
    Binder(const Signature& signature, Arguments& out) : signature_(signature), out_(out) {}

    void add(std::string_view keyword, Arguments::Given argument) {
        const std::size_t index = keyword.empty() ? positional_++ : signature_.find(keyword);
        if (index >= signature_.entries.size() || (keyword.empty() && signature_.entries[index].keyword_only)) {
            out_.has_more = true;
            fits_ &= signature_.open && keyword != "out" && keyword != "inplace";
        } else {
            fits_ &= !std::exchange(bound_[index], argument).is_set;
        }
    }

    /// An operand of a call.
    void add(const Program& program, ValueId argument) {
        const NodeId node = program.producer(argument);
        fits_ &= !is<Starred, DoubleStarred>(program, node);
        if (!is<Keyword>(program, node)) return add(std::string_view{}, {argument, {}, true});
        add(program.source.symbols[program.fields<Keyword>(node).name], {program.operand(node, 0), {}, true});
    }

    bool finish(const Program& program, const Operation& operation) {
        for (std::size_t index = 0; fits_ && index < signature_.entries.size(); ++index) {
            const Signature::Entry& entry = signature_.entries[index];
            if (!bound_[index].is_set && entry.fallback.empty()) return false;
            const Arguments::Given argument =
                bound_[index].is_set ? bound_[index] : Arguments::Given{{}, entry.fallback, true};
            const std::size_t slot = operation.signature.find(entry.means);
            if (slot < operation.signature.entries.size()) out_.given[slot] = argument;
            if (!entry.pinned && slot < operation.signature.entries.size()) continue;
            if (!Arguments::equals(program, argument, entry.fallback))
                (entry.pinned ? fits_ = false : out_.has_more = true);
        }
        return fits_;
    }

private:
    const Signature& signature_;
    Arguments& out_;
    std::array<Arguments::Given, max_parameters> bound_{};
    std::size_t positional_ = 0;
    bool fits_ = true;
};

/// The arguments that a layer was made with: in an earlier statement, or on the spot.
inline void bind_constructor(const Program& program, NodeId layer, Binder& binder) {
    if (!layer_made_by(program, layer)) {
        for (const Meaning::Argument& each : program.origins[layer].meaning->arguments)
            binder.add(each.keyword, {{}, each.literal, true});
        return;
    }
    for (std::size_t index = 1; index < program.operand_count(layer); ++index)
        binder.add(program, program.operand(layer, index));
}

}  // namespace detail

/// Reads the operands of a Call, a Binary or an InPlace as this spelling. Nothing if they are not that.
template <class OperandAt>
std::optional<Arguments> bind_arguments(const Program& program, const Spelling& spelling, std::size_t count,
                                        OperandAt operand) {
    const Operation& operation = *spelling.operation;
    Arguments arguments;
    detail::Binder binder{spelling.signature, arguments};
    const bool is_call = spelling.form <= Spelling::Form::layer;
    if (spelling.form == Spelling::Form::method) binder.add(program, program.operand(program.producer(operand(0)), 0));
    for (std::size_t index = is_call ? 1 : 0; index < count; ++index) binder.add(program, operand(index));
    if (!binder.finish(program, operation)) return {};
    if (spelling.form == Spelling::Form::layer) {
        detail::Binder constructor{spelling.constructor, arguments};
        detail::bind_constructor(program, program.producer(operand(0)), constructor);
        if (!constructor.finish(program, operation)) return {};
    }
    for (std::size_t index = 0; index < operation.signature.entries.size(); ++index) {
        if (!arguments.given[index].is_set)
            arguments.given[index] = {{}, operation.signature.entries[index].fallback, true};
    }
    return arguments;
}

inline std::optional<Arguments> bind_arguments(const Program& program, const Spelling& spelling, NodeId node) {
    return bind_arguments(program, spelling, program.operand_count(node),
                          [&](std::size_t index) { return program.operand(node, index); });
}

/// The first of the spellings that a node may be.
inline SpellingId spelling_of(const Program& program, NodeId node) {
    const Spellings& table = program.names->spellings();
    if (is<Call>(program, node)) return program.fields<Call>(node).spelling;
    if (is<Binary>(program, node)) return table.find(program.fields<Binary>(node).op, false);
    if (is<InPlace>(program, node)) return table.find(program.fields<InPlace>(node).op, true);
    return {};
}

/// Whether a node is, in any spelling, the operation that answers to `name`.
inline bool is_operation(const Program& program, NodeId node, std::string_view name) {
    const Spellings& table = program.names->spellings();
    SpellingId id = spelling_of(program, node);
    while (id && !table[id].operation->answers_to(name)) id = table[id].alternative;
    return static_cast<bool>(id);
}

}  // namespace graft::py
