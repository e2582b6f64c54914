#pragma once

// What the patterns of rule files are made of.

#include <graft/pattern/any_pattern.hpp>
#include <graft/python/rule_files/formula.hpp>
#include <graft/python/words/recognise.hpp>

namespace graft::py::rule_files {

using Any = AnyPattern<Module>;

/// The run-time form of `call<"name">(...)`.
struct Operates : NodePattern<Operates> {
    using Bound = Bindings<>;
    static constexpr std::size_t size = 1;
    static constexpr bool backtracks = true;

    std::string_view name;
    std::vector<std::string_view> keywords;
    std::vector<Any> inputs;
    bool commutes = false;

    template <class Names, class Next>
    bool match_node(Matcher<Module>& matcher, NodeId node, const Next& next) const {
        const std::optional<Recognised> found = recognise(matcher, node, name, keywords);
        const auto value = [&](std::size_t index) { return found->values[index]; };
        return found && match_commuting<Names>(inputs, matcher, value,
                                               inputs.size() == 2 && (commutes || found->commutes), next);
    }
    void needs(Needs& found) const {
        found.add(name);
        for (const Any& input : inputs) input.needs(found);
    }
};

/// A node with the operator, the attribute or the bounds of a formula.
struct Detailed : Refinement<Detailed, Any> {
    const Formula* formula;

    template <class Names, class Next>
    bool match_node(Matcher<Module>& matcher, NodeId node, const Next& next) const {
        const Module& module = matcher.tree();
        if (is<Unary>(module, node) && module.fields<Unary>(node).op != formula->op)
            return matcher.miss(node, "the pattern needs the operator", about(formula->op).text);
        if (is<Attribute>(module, node) && module.source.symbols[module.fields<Attribute>(node).name] != formula->text)
            return matcher.miss(node, "the pattern needs the attribute", formula->text);
        if (is<Slice>(module, node) && bounds_of(module.fields<Slice>(node)) != bounds_of(formula->bounds))
            return matcher.miss(node, "the pattern needs a slice with other bounds");
        return inner.match_node<Names>(matcher, node, next);
    }

    static std::array<bool, 3> bounds_of(const Slice& slice) {
        return {slice.has_lower, slice.has_upper, slice.has_step};
    }
};

struct IsEllipsis : ValuePattern {
    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        const Module& module = matcher.tree();
        const NodeId node = module.producer(original(module, value));
        const bool is_it = is<Constant>(module, node) && module.fields<Constant>(node).literal == Literal::ellipsis;
        return is_it ? next() : matcher.miss(node, "the pattern needs", "...");
    }
};

/// A dotted name such as `torch.float32`, however it was imported.
struct IsNamed : ValuePattern {
    std::string_view path;

    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        const NodeId node = matcher.tree().producer(original(matcher.tree(), value));
        const Meaning* meaning = matcher.tree().origins[node].meaning;
        const bool is_it = meaning != nullptr && meaning->is == Meaning::Is::named && meaning->path == path;
        return is_it ? next() : matcher.miss(node, "the pattern needs", path);
    }
};

/// An operation whose parameters the table leaves open, such as `view`: as a function or a method of the same last
/// name, with its arguments passed as in the pattern.
struct AsWritten : Operates {
    std::string_view identifier;

    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        return match_node<Names>(matcher, matcher.reach(value), next);
    }

    template <class Names, class Next>
    bool match_node(Matcher<Module>& matcher, NodeId node, const Next& next) const {
        const Module& module = matcher.tree();
        const Spelling* spelling = spelling_at(module, node);
        if (spelling == nullptr) return matcher.miss(node, "the pattern needs", identifier);
        const bool is_method = spelling->form == Spelling::Form::method;
        const std::size_t first = is_method ? 0 : 1;
        bool fits = module.operand_count(node) == first + inputs.size();
        for (std::size_t index = 1; fits && index < module.operand_count(node); ++index) {
            const NodeId argument = module.source_of(node, index);
            const std::string_view keyword =
                is<Keyword>(module, argument) ? module.source.symbols[module.fields<Keyword>(argument).name] : "";
            fits = !is<Starred, DoubleStarred>(module, argument) && keyword == keywords[index - first];
        }
        if (!fits) return matcher.miss(node, "the pattern passes other arguments to", identifier);
        py::detail::consume_call(matcher, node);
        if (is_method) matcher.consume(module.source_of(node, 0));
        const auto value = [&](std::size_t index) {
            const bool is_wrapped = (is_method && index == 0) || !keywords[index].empty();
            return is_wrapped ? module.operand(module.source_of(node, first + index), 0)
                              : module.operand(node, first + index);
        };
        return match_each<Names>(inputs, matcher, value, next);
    }

private:
    [[nodiscard]] const Spelling* spelling_at(const Module& module, NodeId node) const {
        const Spellings& table = module.names->spellings();
        for (SpellingId id = is<Call>(module, node) ? spelling_of(module, node) : SpellingId{}; id;
             id = table[id].alternative) {
            if (!table[id].operation->answers_to(name)) continue;
            // One row may list several operations, as it does for `ones` and `zeros`.
            const NodeId callee = module.source_of(node, 0);
            const Meaning* meaning = module.origins[callee].meaning;
            const bool is_it = table[id].form == Spelling::Form::method
                                   ? module.source.symbols[module.fields<Attribute>(callee).name] == identifier
                                   : table[id].form == Spelling::Form::function && meaning != nullptr &&
                                         last_part(meaning->path) == identifier;
            if (is_it) return &table[id];
        }
        return nullptr;
    }
};

}  // namespace graft::py::rule_files
