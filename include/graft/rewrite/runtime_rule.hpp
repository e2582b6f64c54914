#pragma once

#include <functional>
#include <graft/pattern/any_pattern.hpp>
#include <graft/rewrite/rulebook.hpp>

namespace graft {

/// A rule that is put together at run time. It goes through the same checks and the same driver as any other.
template <Tree T>
struct RuntimeRule {
    std::string name;
    AnyPattern<T> pattern;
    std::function<Draft<typename T::Value>(const Match<T>&, Edit<T>&)> replacement;
    std::function<bool(const Match<T>&)> guard{};
    int priority = 0;
    bool takes_effects = false;
    std::string assumptions{};

    bool stage(Attempt<T>& attempt, typename T::Node root) const {
        const auto allows = [this](const Match<T>& match) { return !guard || guard(match); };
        const auto build = [this](const Match<T>& match, Edit<T>& edit) {
            return replacement ? replacement(match, edit) : edit.decline("the rule has no replacement");
        };
        return stage_rule<Bindings<>>(pattern, allows, build, takes_effects, attempt, root);
    }

    /// For a Rulebook.
    [[nodiscard]] typename Rulebook<T>::Entry entry() const {
        const auto held = std::make_shared<const RuntimeRule>(*this);
        const RuleInfo info{.name = held->name,
                            .priority = priority,
                            .size = pattern.traits().size,
                            .outlines = pattern.traits().outlines};
        typename Rulebook<T>::Entry made{
            info, {}, held->assumptions, &Dispatch<T>::template stage_with<RuntimeRule>, held};
        held->pattern.needs(made.needs);
        return made;
    }
};

}  // namespace graft
