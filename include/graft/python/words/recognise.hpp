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
        if (!arguments || arguments->has_more) continue;
        const std::optional<Recognised> found =
            detail::select_arguments(module, *spelling.operation, *arguments, keywords);
        if (!found) continue;
        detail::consume_call(matcher, node);
        if (spelling.form == Spelling::Form::method) matcher.consume(module.source_of(node, 0));
        if (spelling.form == Spelling::Form::layer && is<Call>(module, module.source_of(node, 0)))
            detail::consume_call(matcher, module.source_of(node, 0));
        return found;
    }
    return {};
}

/// Stages a call of the function with this dotted name; `operands[0]` is filled in here.
inline Draft<ValueId> stage_call(Edit<Module>& edit, std::string_view path, std::span<Draft<ValueId>> operands) {
    const Operation* operation = edit.tree().names->spellings().operation(path);
    operands[0] = edit.add(Global{{}, edit.tree().source.symbols.intern(path)});
    // Of a function that is not in the table, the rule's author vouches that its result is its own.
    return edit.add(
        Call{{}, {}, operation != nullptr ? operation->effects : Effects::reads | Effects::writes | Effects::raises},
        operands);
}

}  // namespace graft::py
