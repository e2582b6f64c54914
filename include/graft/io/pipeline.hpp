#pragma once

#include <concepts>
#include <graft/rewrite/rewrite.hpp>
#include <memory>
#include <string>

namespace graft {

struct Input {
    /// Empty for text that is not from a file.
    std::string path;
    std::string bytes;
};

/// Reads an input into a Document: a Tree that also holds whatever its emitters need.
///
/// `read` checks all of the input. An adapter with `lower(document, demand)` builds the graph only then, and may leave
/// out what no rule could match; no demand means all of it. A document with `lines()` gets positions in its reports.
template <class A>
concept Adapter = Tree<typename A::Document> && requires(const A& adapter, Input input) {
    { adapter.read(std::move(input)) } -> std::same_as<Result<typename A::Document>>;
};

/// An adapter whose files can refer to each other. It is shown a summary of each before any is lowered. Then its sieve
/// tells which files a rule may match in, and what a second reading of those can leave out.
template <class A>
concept Surveying = Adapter<A> && requires(A& adapter, const typename A::Document& document,
                                           const typename A::Summary& summary, const Demand& demand, Input input) {
    { adapter.summarise(document) } -> std::same_as<typename A::Summary>;
    adapter.learn(std::vector<std::shared_ptr<const typename A::Summary>>{});
    { adapter.concerns(summary, adapter.sieve(demand)) } -> std::same_as<bool>;
    { adapter.read_again(input, summary, adapter.sieve(demand)) } -> std::same_as<Result<typename A::Document>>;
};

/// Writes a Document out. With a member `keeps_untouched` that is true, it gives back the very input when
/// nothing was rewritten, and so needs no more of the graph than the rules do.
/// One that may leave parts as they were has `emit(document, report)` too, and adds them to the report's refusals.
template <class E, class Document>
concept Emitter = requires(const E& emitter, const Document& document) {
    { emitter.emit(document) } -> std::same_as<Result<std::string>>;
};

/// Several emitters, where a tool takes one.
template <class... Each>
struct Emitters {};

template <class E>
constexpr bool keeps_untouched(const E& emitter) {
    if constexpr (requires { emitter.keeps_untouched; }) {
        return emitter.keeps_untouched;
    } else {
        return false;
    }
}

template <class Document, Emitter<Document> E>
Result<std::string> emit_reporting(const E& emitter, const Document& document, [[maybe_unused]] Report& report) {
    if constexpr (requires { emitter.emit(document, report); }) {
        return emitter.emit(document, report);
    } else {
        return emitter.emit(document);
    }
}

/// Input to graph, rules, graph to output.
template <Adapter A, Emitter<typename A::Document> E>
struct Pipeline {
    using Document = typename A::Document;

    A adapter{};
    E emitter{};

    /// The whole graph of an input.
    Result<Document> read(Input input) const {
        GRAFT_LET(document, adapter.read(std::move(input)));
        GRAFT_TRY(lower(document, nullptr));
        return std::move(document);
    }

    template <class Rules>
    Result<std::string> run(std::string bytes, const Rules& rules) const {
        GRAFT_LET(document, adapter.read({{}, std::move(bytes)}));
        GRAFT_TRY(transform(document, rules, {}));
        return emit(document);
    }

    /// Lowers what the adapter read, as far as the rules and the emitter need it, and rewrites it.
    template <class Rules>
    Result<Report> transform(Document& document, const Rules& rules, const Options& options) const {
        const Demand& demand = rules.demand();
        // A near miss may lack the very operation that a rule needs.
        GRAFT_TRY(lower(document, keeps_untouched(emitter) && !options.explain ? &demand : nullptr));
        Result<Report> report = located(document, rewrite(document, rules, options));
        if constexpr (requires { document.lines(); }) {
            if (report && (!report->rewrites.empty() || !report->refusals.empty())) {
                const Lines lines = document.lines();
                for (Rewrite& each : report->rewrites) each.position = lines.locate(each.span.begin);
                for (Refusal& each : report->refusals) {
                    each.position = lines.locate(each.span.begin);
                    each.obstacle_position = lines.locate(each.obstacle.begin);
                }
            }
        }
        return report;
    }

    Result<std::string> emit(const Document& document) const { return located(document, emitter.emit(document)); }
    Result<std::string> emit(const Document& document, Report& report) const {
        return located(document, emit_reporting(emitter, document, report));
    }

private:
    Result<> lower(Document& document, const Demand* demand) const {
        if constexpr (requires { adapter.lower(document, demand); }) {
            return located(document, adapter.lower(document, demand));
        } else {
            return {};
        }
    }

    template <class T>
    static Result<T> located(const Document& document, Result<T> result) {
        if constexpr (requires { document.lines(); }) {
            if (!result && result.error().span != Span{})
                result.error().position = document.lines().locate(result.error().span.begin);
        }
        return result;
    }
};

}  // namespace graft
