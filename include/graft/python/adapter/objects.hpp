#pragma once

// The layers that a function makes, or takes out of a container.

#include <graft/python/adapter/scalar.hpp>
#include <graft/python/resolver/terms.hpp>

namespace graft::py {

/// What `container[index]` is.
inline const Meaning* item_of(const Program& program, NodeId container, NodeId index) {
    const Meaning* holder = program.origins[container].meaning;
    const std::optional<Scalar> key =
        holder != nullptr && holder->children ? scalar_of(program, value_of(index)) : std::nullopt;
    if (key && key->type == Literal::integer) return child_at(*holder, static_cast<std::ptrdiff_t>(key->number));
    const bool by_name = key && key->type == Literal::string && holder->container == Meaning::Container::dictionary;
    return by_name ? child_named(*holder, key->text) : nullptr;
}

/// Records what a Call that was just lowered returns, if it is known to make an object.
inline NodeId note_result(Program& program, NodeId call) {
    const Meaning* callee = program.origins[program.source_of(call, 0)].meaning;
    if (callee == nullptr || callee->is != Meaning::Is::named || program.fields<Call>(call).spelling) return call;
    const AstId syntax = program.origins[call].syntax;
    std::vector<Meaning::Argument> arguments;
    for_each_argument(program.source, syntax, [&](std::string_view keyword, std::string_view literal) {
        arguments.push_back({std::string{keyword}, std::string{literal}});
    });
    program.origins.at(call).meaning = program.names->result(*callee, arguments, program.source.ast[syntax].span.begin);
    return call;
}

inline std::size_t required_count(const Signature& signature) {
    const auto is_required = [](const Signature::Entry& entry) { return entry.fallback.empty(); };
    return static_cast<std::size_t>(std::count_if(signature.entries.begin(), signature.entries.end(), is_required));
}

/// Whether a call only makes a layer that has no weights, from literals, and so has no effect.
inline bool makes_plain_layer(const Program& program, NodeId callee, AstId call) {
    const Meaning* type = program.origins[callee].meaning;
    if (type == nullptr || type->is != Meaning::Is::named) return false;
    const Spellings& table = program.names->spellings();
    const SpellingId layer = table.find(Spelling::Form::layer, type->path);
    // Only a layer that a function can stand in for has no state; the others draw their weights at random.
    bool plain = layer && !table[layer].constructor.open && !has(table[layer].effects(), Effects::writes) &&
                 table[layer].signature.entries.size() >= required_count(table[layer].operation->signature) &&
                 table.find(Spelling::Form::function, table[layer].operation->names.front());
    if (plain)
        for_each_argument(program.source, call, [&](auto, std::string_view literal) { plain &= !literal.empty(); });
    return plain;
}

}  // namespace graft::py
