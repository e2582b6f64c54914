#pragma once

#include <csignal>
#include <fstream>
#include <graft/tool/command_line.hpp>
#include <graft/tool/engine.hpp>
#include <graft/tool/json_report.hpp>
#include <graft/tool/search.hpp>
#include <graft/tool/summary.hpp>
#include <graft/tool/terminal.hpp>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace graft {

namespace tool {

inline int complain(const std::string& message) {
    write_all(STDERR_FILENO, message.ends_with('\n') ? message : message + '\n');
    return exit_error;
}

inline Result<> print(std::string_view text) {
    if (!write_all(STDOUT_FILENO, text)) return system_failure("write");
    return {};
}

/// Each file's memory is freed before the next one's is needed. Given back to the system, it would be faulted in again.
inline void keep_freed_memory() {
#ifdef __GLIBC__
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
    ::mallopt(M_TOP_PAD, 4 << 20);
#endif
}

inline int list_rules(const Engine& engine) {
    std::string text;
    for (const RuleNote& rule : engine.rules())
        text += concat(rule.name, '\n', rule.text.empty() ? "" : concat("    ", rule.text, '\n'));
    return print(text) ? 0 : exit_error;
}

inline Result<> write_report(const std::string& path, const std::vector<Outcome>& outcomes) {
    if (path == standard_input) return print(json_report(outcomes));
    std::ofstream out{path};
    out << json_report(outcomes);
    out.close();
    if (!out) return system_failure("write");
    return {};
}

/// Prints the outcomes in the order of their files, and gives the exit code.
inline int conclude(const Settings& settings, const std::vector<Outcome>& outcomes) {
    const Painter paint_output{settings, STDOUT_FILENO};
    const Painter paint_errors{settings, STDERR_FILENO};
    int code = 0;
    for (const Outcome& file : outcomes) {
        if (file.error) code = complain(paint_errors(Style::red, file.error->describe(shown(file.path))));
        write_all(STDERR_FILENO, file.remarks);
        if (const Result<> printed = print(paint_output.diff(file.diff) + file.result); !printed)
            return complain(printed.error().describe("<stdout>"));
        if (!settings.check || !file.changed) continue;
        write_all(STDERR_FILENO, concat(shown(file.path), ": would change\n"));
        code = std::max(code, exit_would_change);
    }
    if (!settings.report.empty()) {
        if (const Result<> written = write_report(settings.report, outcomes); !written)
            code = complain(written.error().describe(settings.report));
    }
    if (settings.summarises()) write_all(STDERR_FILENO, summary(settings, outcomes));
    return code;
}

inline int run(Settings settings, Engine& engine) {
    if (settings.report.ends_with(engine.extension()))
        return complain(concat("--report takes the file to write JSON to, and ", settings.report, " is a source file"));
    if (!settings.list_rules || !settings.rules.empty()) {
        if (const Result<> chosen = engine.choose(settings); !chosen) return complain(chosen.error().message);
    }
    if (settings.list_rules) return list_rules(engine);

    std::vector<Outcome> files = Search{settings, engine.extension()}.run();
    const bool acts = settings.diff || settings.write || settings.check;
    if (!acts && files.size() > 1 && settings.report.empty() && !settings.explain) {
        return complain(concat("there are ", files.size(),
                               " files; say what to do with them: --diff, --write, --check, --explain or --report"));
    }
    settings.prints_result = !acts && files.size() == 1 && settings.report != standard_input;
    if (files.size() > 1) keep_freed_memory();
    engine.run(settings, files);
    return conclude(settings, files);
}

}  // namespace tool

/// The whole of a tool, around an engine that may be compiled in another translation unit.
inline int opt_main(int argc, char** argv, tool::Engine& engine) {
    // A limit on file sizes is then an error like a full disk, and not the end of the process.
    std::signal(SIGXFSZ, SIG_IGN);
    const auto parsed = tool::read_command_line(argc, argv, engine.forms());
    const auto* settings = std::get_if<tool::Settings>(&parsed);
    return settings != nullptr ? tool::run(*settings, engine) : *std::get_if<int>(&parsed);
}

}  // namespace graft
