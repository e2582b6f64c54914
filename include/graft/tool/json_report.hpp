#pragma once

#include <graft/tool/settings.hpp>
#include <nlohmann/json.hpp>

namespace graft::tool {

/// Bytes that are not UTF-8, as a file's name may have, become U+FFFD.
inline std::string json_report(const std::vector<Outcome>& outcomes) {
    using Json = nlohmann::ordered_json;
    Json all{{"files", outcomes.size()},
             {"rewrites", Json::array()},
             {"refusals", Json::array()},
             {"errors", Json::array()}};
    for (const Outcome& file : outcomes) {
        for (const Rewrite& each : file.report.rewrites) {
            all["rewrites"].push_back({{"rule", each.rule}, {"file", file.path}, {"line", each.position.line}});
        }
        for (const Refusal& each : file.report.refusals) {
            const std::string reason = concat(name_of(each.reason), ": ", each.message);
            all["refusals"].push_back(
                {{"rule", each.rule}, {"file", file.path}, {"line", each.position.line}, {"reason", reason}});
        }
        if (file.error)
            all["errors"].push_back(
                {{"file", file.path}, {"line", file.error->position.line}, {"message", file.error->message}});
    }
    return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace graft::tool
