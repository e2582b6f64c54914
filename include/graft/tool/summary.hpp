#pragma once

#include <graft/tool/settings.hpp>
#include <map>
#include <utility>

namespace graft::tool {

inline std::string counted(std::size_t count, std::string_view noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

/// A line for each rule that fired or was refused, and one for the files.
inline std::string summary(const Settings& settings, const std::vector<Outcome>& outcomes) {
    struct Tally {
        std::size_t rewrites = 0;
        std::map<Reason, std::size_t> refusals;
    };
    std::map<std::string_view, Tally> tallies;
    std::size_t changed = 0;
    std::size_t errors = 0;
    for (const Outcome& file : outcomes) {
        changed += file.changed ? 1 : 0;
        errors += file.error ? 1 : 0;
        for (const Report::Count& each : file.report.counts) tallies[each.rule].rewrites += each.rewrites;
        for (const Refusal& each : file.report.refusals) {
            if (each.reason != Reason::shape) ++tallies[each.rule].refusals[each.reason];
        }
    }
    std::string text;
    bool refused = false;
    for (const auto& [rule, tally] : tallies) {
        text += concat(rule, ": ", counted(tally.rewrites, "rewrite"));
        std::string_view separator = "; refused: ";
        for (const auto& [reason, count] : tally.refusals)
            text += concat(std::exchange(separator, ", "), count, ' ', name_of(reason));
        refused |= !tally.refusals.empty();
        text += '\n';
    }
    text += concat(changed, " of ", counted(outcomes.size(), "file"), settings.write ? " changed" : " would change");
    if (errors > 0) text += concat(", ", counted(errors, "error"));
    if (refused && !settings.explain) text += "; --explain shows the refusals";
    if (settings.rules.empty() && changed == 0) text += "; no --rules were given";
    return text + '\n';
}

}  // namespace graft::tool
