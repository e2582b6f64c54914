#pragma once

#include <graft/python/emit/flat/statements.hpp>
#include <graft/python/syntax/parse.hpp>

namespace graft::py {

/// Writes a module from its graph, in UTF-8, with one operation a statement in every function. A function that cannot
/// have temporaries keeps its expressions nested, and is reported as a refusal.
struct FlatEmitter {
    static constexpr std::string_view name = "flat";

    Result<std::string> emit(const Program& program, Report& report) const {
        const std::size_t earlier = report.refusals.size();
        GRAFT_LET(text, flat::Statements(program, report).module());
        // Code at the very limits of nesting can pass them.
        if (const Result<Source> again = parse(text); !again)
            return fail(concat("the flat form would not be valid Python: ", again.error().message));
        if (report.refusals.size() > earlier) {
            const Lines lines = program.lines();
            for (Refusal& each : std::span{report.refusals}.subspan(earlier))
                each.position = lines.locate(each.span.begin);
        }
        return std::move(text);
    }

    Result<std::string> emit(const Program& program) const {
        Report ignored;
        return emit(program, ignored);
    }
};

}  // namespace graft::py
