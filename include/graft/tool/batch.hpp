#pragma once

#include <graft/io/pipeline.hpp>
#include <graft/rewrite/rulebook.hpp>
#include <graft/tool/diagnostics.hpp>
#include <graft/tool/diff.hpp>
#include <graft/tool/form.hpp>
#include <graft/tool/parallel.hpp>
#include <graft/tool/replace.hpp>
#include <memory>

namespace graft::tool {

/// Runs the rules over files, on several threads: it surveys all, then rewrites all, and only then replaces any.
template <Adapter A>
class Batch {
    using Document = typename A::Document;

public:
    /// A file that `is_protected` accepts is never changed, as rules would rewrite their own patterns. It may be null.
    Batch(Pipeline<A, Form<Document>>& pipeline, const Rulebook<Document>& rules, const Settings& settings,
          std::vector<Outcome>& outcomes, bool (*is_protected)(std::string_view))
        : pipeline_(pipeline),
          rules_(rules),
          settings_(settings),
          is_protected_(is_protected),
          outcomes_(outcomes),
          jobs_(outcomes.size()) {}

    void run() && {
        if constexpr (Surveying<A>) {
            if (jobs_.size() > 1 && (!rules_.demand().empty() || !pipeline_.emitter.keeps_untouched)) survey();
        }
        for_each_job("rewriting", [&](Job& job, Outcome& outcome) { return process(job, outcome); });
        if (!settings_.write) return;
        const Uninterrupted uninterrupted;
        for_each_job("writing",
                     [](Job& job, Outcome& outcome) { return replace_file(outcome.path, job.bytes, job.replacement); });
    }

private:
    struct Job {
        std::string bytes;
        std::unique_ptr<Document> document;
        std::string replacement;
        bool done = false;

        void release() {
            std::string{}.swap(bytes);
            document.reset();
        }
    };

    template <class Step>
    void for_each_job(std::string_view stage, Step step) {
        std::vector<std::size_t> open;
        for (std::size_t index = 0; index < jobs_.size(); ++index) {
            if (!jobs_[index].done && !outcomes_[index].error) open.push_back(index);
        }
        progress_.begin(stage, open.size());
        for_each_index(open.size(), settings_.threads, [&](std::size_t place) {
            Job& job = jobs_[open[place]];
            Outcome& outcome = outcomes_[open[place]];
            if (const Result<> stepped = step(job, outcome); !stepped) {
                outcome = {.path = outcome.path,
                           .error = stepped.error(),
                           .remarks = excerpt(job.bytes, stepped.error(), paint_)};
                job.done = true;
            }
            if (job.done) job.release();
            progress_.advance();
        });
    }

    Result<> load(Job& job, const std::string& path) const {
        GRAFT_LET(bytes, read_file(path));
        job.bytes = bytes;
        Input input{path == standard_input ? "" : path, std::move(bytes)};
        GRAFT_LET(document, read_again_ ? read_again_(std::move(input), index_of(job))
                                        : pipeline_.adapter.read(std::move(input)));
        job.document = std::make_unique<Document>(std::move(document));
        return {};
    }

    [[nodiscard]] std::size_t index_of(const Job& job) const { return static_cast<std::size_t>(&job - jobs_.data()); }

    /// Shows the adapter every file before any is rewritten, and finds those in which no rule can match.
    void survey() {
        A& adapter = pipeline_.adapter;
        std::vector<std::shared_ptr<const typename A::Summary>> summaries(jobs_.size());
        for_each_job("reading", [&](Job& job, const Outcome& outcome) -> Result<> {
            GRAFT_TRY(load(job, outcome.path));
            summaries[index_of(job)] = std::make_shared<const typename A::Summary>(adapter.summarise(*job.document));
            // Reading a file again costs less than the memory to keep it. A pipe cannot be read again.
            if (outcome.is_regular_file) job.release();
            return {};
        });
        auto readable = summaries;
        std::erase(readable, nullptr);
        adapter.learn(std::move(readable));
        if (!pipeline_.emitter.keeps_untouched || settings_.explain) return;
        auto sieve = adapter.sieve(rules_.demand());
        for_each_index(jobs_.size(), settings_.threads, [&](std::size_t index) {
            const bool is_printed = settings_.write && outcomes_[index].path == standard_input;
            jobs_[index].done = !summaries[index] || !(is_printed || adapter.concerns(*summaries[index], sieve));
        });
        read_again_ = [&adapter, summaries = std::move(summaries), sieve = std::move(sieve)](Input input,
                                                                                             std::size_t index) {
            return adapter.read_again(std::move(input), *summaries[index], sieve);
        };
    }

    Result<> process(Job& job, Outcome& outcome) const {
        job.done = true;
        if (!job.document) GRAFT_TRY(load(job, outcome.path));
        const bool prints = settings_.prints_result || (settings_.write && outcome.path == standard_input);
        const Options options{.record = settings_.explain || settings_.summarises() || !settings_.report.empty(),
                              .explain = settings_.explain};
        GRAFT_LET(report, pipeline_.transform(*job.document, rules_, options));
        const bool is_untouched = report.total == 0 && pipeline_.emitter.keeps_untouched;
        if (!prints && !is_untouched && is_protected_ != nullptr && is_protected_(job.bytes)) return {};

        outcome.report = std::move(report);
        if (prints || !is_untouched) GRAFT_TRY(emit(job, outcome, prints));
        if (!settings_.explain || outcome.report.refusals.empty()) return {};
        if constexpr (requires { job.document->lines(); }) {
            const Lines lines = job.document->lines();
            outcome.remarks = explanations(outcome, &lines, paint_);
        } else {
            outcome.remarks = explanations(outcome, nullptr, paint_);
        }
        return {};
    }

    Result<> emit(Job& job, Outcome& outcome, bool prints) const {
        GRAFT_LET(result, pipeline_.emit(*job.document, outcome.report));
        outcome.changed = result != job.bytes;
        if (settings_.diff) {
            GRAFT_LET(diff, unified_diff(outcome.path, job.bytes, result));
            outcome.diff = std::move(diff);
        }
        if (prints) {
            outcome.result = std::move(result);
        } else if (settings_.write && outcome.changed) {
            // A listing of the graph, above all, must not take the place of its source.
            if (const auto again = pipeline_.adapter.read({outcome.path, result}); !again) {
                return fail(concat("not written: its ", settings_.form, " form cannot be read as a ", A::extension,
                                   " file (", again.error().message, ')'));
            }
            job.replacement = std::move(result);
            job.document.reset();
            job.done = false;
        }
        return {};
    }

    Pipeline<A, Form<Document>>& pipeline_;
    const Rulebook<Document>& rules_;
    const Settings& settings_;
    bool (*is_protected_)(std::string_view);
    /// Set once the files have been surveyed, if the emitter allows it.
    std::function<Result<Document>(Input, std::size_t job)> read_again_;
    std::vector<Outcome>& outcomes_;
    std::vector<Job> jobs_;
    Painter paint_{settings_, STDERR_FILENO};
    Progress progress_{settings_};
};

}  // namespace graft::tool
