#pragma once

#include <graft/pattern/matcher.hpp>
#include <graft/python/adapter/module.hpp>

namespace graft::py {

/// A node, read as an operation.
struct Recognised {
    /// One for each argument of the pattern.
    std::array<ValueId, max_parameters> values{};
    bool commutes = false;
};

namespace detail {

inline std::optional<Recognised> select_arguments(Module& module, const Operation& operation,
                                                  const Arguments& arguments,
                                                  std::span<const std::string_view> keywords) {
    const std::size_t count = operation.signature.entries.size();
    Recognised found{.commutes = operation.answers_to("*")};
    std::array<bool, max_parameters> named{};
    for (std::size_t index = 0; index < keywords.size(); ++index) {
        const std::size_t slot = keywords[index].empty() ? index : operation.signature.find(keywords[index]);
        if (slot >= count || std::exchange(named[slot], true)) return {};
        const Arguments::Given& given = arguments.given[slot];
        found.values[index] = given.value ? given.value : module.implicit(given.literal);
        if (!found.values[index]) return {};
    }
    for (std::size_t slot = 0; slot < count; ++slot) {
        if (!named[slot] && !arguments.has_default(module, operation, slot)) return {};
    }
    return found;
}

/// With its keywords.
inline void consume_call(Matcher<Module>& matcher, NodeId call) {
    const Module& module = matcher.tree();
    matcher.consume(call);
    for (std::size_t index = 1; index < module.operand_count(call); ++index) {
        if (is<Keyword>(module, module.source_of(call, index))) matcher.consume(module.source_of(call, index));
    }
}

/// With a keyword such as `inplace` or `out`, a call may do anything.
inline Draft<ValueId> stage_with(Edit<Module>& edit, const Operation* operation, Effects effects,
                                 std::span<const Draft<ValueId>> operands) {
    for (const Draft<ValueId> operand : operands) {
        if (operation == nullptr || !operand.staged || edit.producer(operand).kind != Python::id<Keyword>) continue;
        const Signature& signature = operation->signature;
        const std::size_t slot =
            signature.find(edit.tree().source.symbols[edit.fields<Keyword>(edit.producer(operand)).name]);
        if (slot < signature.entries.size() && signature.entries[slot].pinned) effects = Effects::unknown;
    }
    return edit.add(Call{{}, {}, effects}, operands);
}

}  // namespace detail

/// If `node` is the operation with this dotted name or operator, in any spelling, makes it part of the match and gives
/// its arguments for `keywords`, where an empty one stands for its position. All other arguments must be defaults.
inline std::optional<Recognised> recognise(Matcher<Module>& matcher, NodeId node, std::string_view name,
                                           std::span<const std::string_view> keywords) {
    Module& module = matcher.tree();
    if (is<Binary>(module, node) && about(module.fields<Binary>(node).op).text == name) {
        matcher.consume(node);
        return Recognised{{module.operand(node, 0), module.operand(node, 1)}, name == "*"};
    }
    const Spellings& table = module.names->spellings();
    for (SpellingId id = spelling_of(module, node); id; id = table[id].alternative) {
        const Spelling& spelling = table[id];
        const auto arguments =
            spelling.operation->answers_to(name) ? bind_arguments(module, spelling, node) : std::nullopt;
        if (!arguments) continue;
        const std::optional<Recognised> found =
            arguments->has_more ? std::nullopt
                                : detail::select_arguments(module, *spelling.operation, *arguments, keywords);
        if (!found) {
            matcher.miss(node, "an argument that the pattern does not name is not the default in this call of", name);
            continue;
        }
        detail::consume_call(matcher, node);
        if (spelling.form == Spelling::Form::method) matcher.consume(module.source_of(node, 0));
        if (spelling.form == Spelling::Form::layer && layer_made_by(module, module.source_of(node, 0)))
            detail::consume_call(matcher, module.source_of(node, 0));
        return found;
    }
    return {};
}

/// Stages a call of the function with this dotted name; `operands[0]` is filled in here.
/// Of a function that is not in the table, the rule's author vouches that its result is its own.
inline Draft<ValueId> stage_call(Edit<Module>& edit, std::string_view path, std::span<Draft<ValueId>> operands) {
    const Operation* operation = edit.tree().names->spellings().operation(path);
    operands[0] = edit.add(Global{{}, edit.tree().source.symbols.intern(path)});
    return detail::stage_with(edit, operation, operation != nullptr ? operation->effects : row::stateful, operands);
}

/// Stages a call of a method of `operands[0]`.
inline Draft<ValueId> stage_method(Edit<Module>& edit, std::string_view name, std::span<Draft<ValueId>> operands) {
    const Spellings& table = edit.tree().names->spellings();
    const SpellingId id = table.find(Spelling::Form::method, name);
    operands[0] = edit.add(Attribute{{}, edit.tree().source.symbols.intern(name)}, operands[0]);
    return detail::stage_with(edit, id ? table[id].operation : nullptr, id ? table[id].effects() : Effects::unknown,
                              operands);
}

}  // namespace graft::py
