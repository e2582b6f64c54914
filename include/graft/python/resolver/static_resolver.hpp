#pragma once

#include <graft/python/resolver/static_names.hpp>
#include <graft/python/resolver/survey.hpp>
#include <graft/support/assert.hpp>

namespace graft::py {

/// The table of some frameworks. Each has `framework()` and `rows`.
template <class... Frameworks>
std::shared_ptr<Spellings> spellings_of() {
    auto table = std::make_shared<Spellings>();
    (table->add(Frameworks::framework()), ...);
    for (const std::span<const Row> rows : std::initializer_list<std::span<const Row>>{Frameworks::rows...}) {
        for (const Row& row : rows) {
            [[maybe_unused]] const Result<> added = table->add(row);
            GRAFT_ASSERT(added, "a framework's table has a malformed row");
        }
    }
    return table;
}

/// Says what names are from source alone, and runs no code. A file that it has not learnt of stands by itself.
template <class... Frameworks>
class StaticResolver {
public:
    /// Add rows before anything is learnt or read.
    Spellings& spellings() { return *spellings_; }
    [[nodiscard]] const Spellings& spellings() const { return *spellings_; }

    void learn(Summaries summaries) { project_ = std::make_shared<const Project>(*spellings_, std::move(summaries)); }

    /// Before anything is learnt, only those of the table.
    [[nodiscard]] std::span<const std::string_view> identifiers(const Operation& operation) const {
        return project_ ? project_->identifiers(operation) : operation.identifiers;
    }

    [[nodiscard]] std::shared_ptr<Names> names(const Source& source, const std::string& path) const {
        std::shared_ptr<const Project> project = project_;
        if (!project || project->of_file(path) == nullptr) {
            project = std::make_shared<const Project>(
                *spellings_, Summaries{std::make_shared<const Summary>(Survey{source, path}.run())});
        }
        return std::make_shared<StaticNames>(spellings_, project, *project->of_file(path));
    }

private:
    std::shared_ptr<Spellings> spellings_ = spellings_of<Frameworks...>();
    std::shared_ptr<const Project> project_;
};

}  // namespace graft::py
