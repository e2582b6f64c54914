#pragma once

#include <fstream>
#include <graft/tool/files.hpp>
#include <graft/tool/settings.hpp>
#include <nlohmann/json.hpp>

namespace graft::tool {

inline Result<> write_report(const std::string& path, const std::vector<Outcome>& outcomes) {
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
    std::ofstream out{path};
    out << all.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    out.close();
    if (!out) return system_failure("write");
    return {};
}

}  // namespace graft::tool
