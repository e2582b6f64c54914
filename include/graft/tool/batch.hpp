#pragma once

#include <graft/io/pipeline.hpp>
#include <graft/rewrite/rulebook.hpp>
#include <graft/tool/diff.hpp>
#include <graft/tool/files.hpp>
#include <graft/tool/form.hpp>
#include <graft/tool/parallel.hpp>
#include <graft/tool/settings.hpp>
#include <memory>

namespace graft::tool {

/// Runs the rules over files, on several threads.
template <Adapter A>
class Batch {
    using Document = typename A::Document;

public:
    Batch(Pipeline<A, Form<Document>> pipeline, const Rulebook<Document>& rules, const Settings& settings)
        : pipeline_(std::move(pipeline)), rules_(rules), settings_(settings), demand_(rules.demand()) {}

    std::vector<Outcome> run(const std::vector<Found>& files) && {
        for (const Found& file : files) {
            outcomes_.push_back({file.path, file.listed ? std::optional<Error>{} : file.listed.error()});
        }
        jobs_.resize(files.size());
        if constexpr (Surveying<A>) {
            if (files.size() > 1 && (!demand_.empty() || !pipeline_.emitter.keeps_untouched)) survey();
        }
        for_each_index(files.size(), settings_.threads, [&](std::size_t index) {
            Job job = std::move(jobs_[index]);
            Outcome& outcome = outcomes_[index];
            if (outcome.error || !job.needed) return;
            if (const Result<> done = process(job, outcome); !done) outcome = {outcome.path, done.error()};
        });
        return std::move(outcomes_);
    }

private:
    struct Job {
        std::string bytes;
        std::unique_ptr<Document> document;
        bool needed = true;
    };

    /// Files that are kept parsed between the two passes; the others are read again.
    static constexpr std::size_t kept_bytes_limit = std::size_t{24} << 20;

    Result<> load(Job& job, const std::string& path) const {
        GRAFT_LET(bytes, read_file(path));
        job.bytes = bytes;
        GRAFT_LET(document, pipeline_.adapter.read({path == standard_input ? "" : path, std::move(bytes)}));
        job.document = std::make_unique<Document>(std::move(document));
        return {};
    }

    /// Shows the adapter every file before any is rewritten, and finds those in which no rule can match.
    void survey() {
        A& adapter = pipeline_.adapter;
        std::vector<std::shared_ptr<const typename A::Summary>> summaries(jobs_.size());
        std::atomic<std::size_t> kept = 0;
        for_each_index(jobs_.size(), settings_.threads, [&](std::size_t index) {
            Job& job = jobs_[index];
            Outcome& outcome = outcomes_[index];
            if (outcome.error) return;
            if (const Result<> loaded = load(job, outcome.path); !loaded) return (void)(outcome.error = loaded.error());
            summaries[index] = std::make_shared<const typename A::Summary>(adapter.summarise(*job.document));
            const bool likely =
                adapter.concerns(*summaries[index], demand_) && (kept += job.bytes.size()) < kept_bytes_limit;
            if (!likely && outcome.path != standard_input) job = {};
        });
        auto readable = summaries;
        std::erase(readable, nullptr);
        adapter.learn(std::move(readable));
        for (std::size_t index = 0; index < jobs_.size() && pipeline_.emitter.keeps_untouched; ++index) {
            if (summaries[index]) jobs_[index].needed = adapter.concerns(*summaries[index], demand_);
        }
    }

    Result<> process(Job& job, Outcome& outcome) const {
        if (!job.document) GRAFT_TRY(load(job, outcome.path));
        GRAFT_LET(report, pipeline_.transform(*job.document, rules_, {.record = !settings_.report.empty()}));
        outcome.report = std::move(report);
        const bool prints =
            (settings_.prints_result() && jobs_.size() == 1) || (settings_.write && outcome.path == standard_input);
        if (outcome.report.total == 0 && pipeline_.emitter.keeps_untouched && !prints) return {};

        GRAFT_LET(result, pipeline_.emit(*job.document, outcome.report));
        outcome.changed = result != job.bytes;
        if (settings_.diff) {
            GRAFT_LET(diff, unified_diff(outcome.path, job.bytes, result));
            outcome.printed = std::move(diff);
        }
        if (prints) {
            outcome.printed += result;
        } else if (settings_.write && outcome.changed) {
            GRAFT_LET(current, read_file(outcome.path));
            if (current != job.bytes) return fail("the file changed while it was being rewritten");
            GRAFT_TRY(replace_file(outcome.path, result));
        }
        return {};
    }

    Pipeline<A, Form<Document>> pipeline_;
    const Rulebook<Document>& rules_;
    const Settings& settings_;
    Demand demand_;
    std::vector<Job> jobs_;
    std::vector<Outcome> outcomes_;
};

}  // namespace graft::tool
