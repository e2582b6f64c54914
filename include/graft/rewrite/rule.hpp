#pragma once

#include <graft/pattern/of_kind.hpp>
#include <graft/rewrite/attempt.hpp>
#include <graft/rewrite/placement.hpp>
#include <graft/rewrite/shortcut.hpp>

namespace graft {

/// What the driver knows of a rule.
struct RuleInfo {
    std::string_view name;
    /// Of the rules that fit a node, the highest priority is tried first, then the largest pattern, then the first
    /// given.
    int priority = 0;
    std::size_t size = 0;
    /// Whether every value that the match uses is used by the replacement too.
    bool keeps_inputs = false;
    Outlines outlines{};
};

struct Always {
    constexpr bool operator()(const auto& /*match*/) const { return true; }
};
struct Unfinished {};

/// What follows each way in which a pattern matches, until one can be rewritten.
template <Tree T, class Names, class Guard, class To>
struct Conclusion {
    Attempt<T>& attempt;
    const Guard& guard;
    const To& replacement;
    bool takes_effects;

    [[gnu::noinline]] bool operator()() const {
        const Match<T, Names> match{attempt.matcher};
        if (!guard(match)) return attempt.refuse({Reason::guard, match.root(), "the rule's condition does not hold"});
        if constexpr (CanShortcut<T, To, Names>) {
            if (Shortcut<T> shortcut{attempt.matcher}; attempt.allows_shortcut && shortcut.applies()) {
                attempt.resume = shortcut.commit(replacement, match);
                return attempt.took_shortcut = true;
            }
        }
        return attempt.begin() && stage(match);
    }

private:
    [[gnu::noinline]] bool stage(const Match<T, Names>& match) const {
        if constexpr (Pattern<To>) {
            return attempt.finish(replacement.build(match, attempt.edit), takes_effects);
        } else {
            return attempt.finish(replacement(match, attempt.edit), takes_effects);
        }
    }
};

template <class Names, class P, class Guard, class To, Tree T>
[[gnu::noinline]] bool stage_rule(const P& pattern, const Guard& guard, const To& replacement, bool takes_effects,
                                  Attempt<T>& attempt, typename T::Node root) {
    if constexpr (!OnlyKinds<P>) attempt.place = [](Edit<T>& edit) { return Placement<T>{edit}.choose(); };
    return pattern.template match_node<Names>(
        attempt.matcher, root, Conclusion<T, Names, Guard, To>{attempt, guard, replacement, takes_effects});
}

template <FixedString Name, Pattern P, class Guard = Always, class To = Unfinished, int Priority = 0>
struct Rule {
    static constexpr std::string_view name = Name.view();
    using Names = typename P::Bound;
    static_assert(Names::distinct() <= max_captures, "graft: the pattern has too many captures");

    struct Settings {
        bool takes_effects = false;
        std::string_view assumptions{};
    };

    P pattern;
    Guard guard{};
    To replacement{};
    Settings settings{};

    /// Adds a condition: a function from the Match to bool.
    template <class Condition>
    [[nodiscard]] constexpr auto when(Condition condition) const {
        const auto both = [first = guard, condition](const auto& match) -> bool {
            return first(match) && condition(match);
        };
        return with<Priority>(both, replacement);
    }

    /// Gives the replacement: an expression over the captures, or a function `(match, builder)` that returns the
    /// result.
    template <class Replacement>
    [[nodiscard]] constexpr auto to(Replacement given) const {
        if constexpr (Pattern<Replacement>) {
            static_assert(Replacement::Bound::template within<Names>,
                          "graft: the replacement uses a capture that the pattern does not bind");
            static_assert(
                !Replacement::Bound::template within<Names> || Replacement::Bound::template surely_within<Names>,
                "graft: the replacement uses a capture that is not bound on every side of an alternative");
        }
        return with<Priority>(guard, given);
    }

    template <int Level>
    [[nodiscard]] constexpr auto priority() const {
        return with<Level>(guard, replacement);
    }

    /// Declares that the replacement performs the effects of the matched nodes.
    [[nodiscard]] constexpr Rule taking_effects() const {
        Rule changed = *this;
        changed.settings.takes_effects = true;
        return changed;
    }

    /// States, for users, what the rule takes for granted.
    [[nodiscard]] constexpr Rule assuming(std::string_view assumptions) const {
        Rule changed = *this;
        changed.settings.assumptions = assumptions;
        return changed;
    }

    template <class D>
    static constexpr RuleInfo info() {
        static_assert(!std::is_same_v<To, Unfinished>, "graft: the rule has no replacement; end it with .to(...)");
        RuleInfo known{name, Priority, P::size, false, P::template outlines<D>};
        if constexpr (Pattern<To>) known.keeps_inputs = Names::template inputs_within<typename To::Bound>;
        return known;
    }

    /// Stages a checked rewrite at `root`, if there is one.
    template <Tree T>
    bool stage(Attempt<T>& attempt, typename T::Node root) const {
        if constexpr (OnlyKinds<P>) {
            return stage_rule<Names>(P::template without_kinds<typename T::Dialect>, guard, replacement,
                                     settings.takes_effects, attempt, root);
        } else {
            return stage_rule<Names>(pattern, guard, replacement, settings.takes_effects, attempt, root);
        }
    }

private:
    template <int Level, class NewGuard, class NewTo>
    [[nodiscard]] constexpr Rule<Name, P, NewGuard, NewTo, Level> with(NewGuard new_guard, NewTo new_to) const {
        return {pattern, new_guard, new_to, {settings.takes_effects, settings.assumptions}};
    }
};

template <FixedString Name, Pattern P>
constexpr Rule<Name, P> rule(P pattern) {
    return {pattern};
}

}  // namespace graft
