#pragma once

#include <csignal>
#include <graft/tool/command_line.hpp>
#include <graft/tool/engine.hpp>
#include <graft/tool/heap.hpp>
#include <graft/tool/json_report.hpp>
#include <graft/tool/search.hpp>
#include <graft/tool/summary.hpp>
#include <graft/tool/terminal.hpp>

namespace graft {

namespace tool {

inline int complain(const std::string& message) {
    write_all(STDERR_FILENO, message.ends_with('\n') ? message : message + '\n');
    return exit_error;
}

/// Returns the exit code.
inline int print(std::string_view text) {
    return write_all(STDOUT_FILENO, text) ? 0 : complain(system_failure("write").value().describe("<stdout>"));
}

/// A file that is opened would take the number of a closed stream, and then get what is meant for that. Each is filled
/// with one that fails as a closed one does.
inline void occupy_closed_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

inline int list_rules(const Engine& engine) {
    std::string text;
    for (const RuleNote& rule : engine.rules())
        text += concat(rule.name, '\n', rule.text.empty() ? "" : concat("    ", rule.text, '\n'));
    return print(text);
}

/// Found out before any file is changed, since a report cannot be made again afterwards.
inline Result<> check_report(const std::string& path, std::string_view extension, const std::vector<Outcome>& files) {
    if (path.empty() || path == standard_input) return {};
    std::error_code ignored;
    const auto is_it = [&](const Outcome& file) { return std::filesystem::equivalent(file.path, path, ignored); };
    const bool exists = std::filesystem::exists(path, ignored);
    if (path.ends_with(extension) || (exists && std::any_of(files.begin(), files.end(), is_it)))
        return fail("it is a source file, and --report takes the file to write JSON to");
    if (std::filesystem::is_directory(path, ignored)) return fail("it is a folder, and --report takes a file");
    const std::filesystem::path folder = std::filesystem::path{path}.parent_path() / ".";
    if (::access(exists ? path.c_str() : folder.c_str(), W_OK) != 0) return system_failure("write");
    return {};
}

inline int write_report(const std::string& path, const std::vector<Outcome>& outcomes) {
    if (path == standard_input) return print(json_report(outcomes));
    const Descriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    if (file >= 0 && write_all(file, json_report(outcomes))) return 0;
    return complain(system_failure("write").value().describe(path));
}

/// Prints the outcomes in the order of their files, and gives the exit code.
inline int conclude(const Settings& settings, const std::vector<Outcome>& outcomes) {
    const Painter paint_output{settings, STDOUT_FILENO};
    const Painter paint_errors{settings, STDERR_FILENO};
    // First, since a reader that closes its pipe ends this process.
    int code = settings.report.empty() ? 0 : write_report(settings.report, outcomes);
    bool can_print = true;
    for (const Outcome& file : outcomes) {
        if (file.error) code = complain(paint_errors(Style::red, file.error->describe(shown(file.path))));
        write_all(STDERR_FILENO, file.remarks);
        can_print = can_print && print(paint_output.diff(file.diff) + file.result) == 0;
        if (!settings.check || !file.changed) continue;
        write_all(STDERR_FILENO, concat(shown(file.path), ": would change\n"));
        code = std::max(code, exit_would_change);
    }
    if (settings.summarises()) write_all(STDERR_FILENO, summary(settings, outcomes));
    return can_print ? code : exit_error;
}

/// Why there is not the one file whose result could be printed.
inline std::string not_one_file(const std::vector<Outcome>& files, std::string_view extension) {
    if (files.empty()) return concat("there is no ", extension, " file in these paths, or --exclude leaves none");
    for (const Outcome& file : files) {
        if (file.error) return file.error->describe(file.path);
    }
    return concat("there are ", files.size(),
                  " files; say what to do with them: --diff, --write, --check, --explain or --report");
}

inline int run(Settings settings, Engine& engine) {
    if (!settings.list_rules || !settings.rules.empty()) {
        if (const Result<> chosen = engine.choose(settings); !chosen) return complain(chosen.error().message);
    }
    if (settings.list_rules) return list_rules(engine);

    std::vector<Outcome> files = Search{settings, engine.extension()}.run();
    if (const Result<> usable = check_report(settings.report, engine.extension(), files); !usable)
        return complain(usable.error().describe(settings.report));
    const bool acts = settings.diff || settings.write || settings.check;
    if (!acts && files.size() != 1 && settings.report.empty() && !settings.explain)
        return complain(not_one_file(files, engine.extension()));
    settings.prints_result = !acts && files.size() == 1 && settings.report != standard_input;
    prepare_heap(files.size());
    engine.run(settings, files);
    return conclude(settings, files);
}

}  // namespace tool

/// The whole of a tool, around an engine that may be compiled in another translation unit.
inline int opt_main(int argc, char** argv, tool::Engine& engine) {
    // A limit on file sizes is then an error like a full disk, and not the end of the process.
    std::signal(SIGXFSZ, SIG_IGN);
    tool::occupy_closed_streams();
    const auto parsed = tool::read_command_line(argc, argv, engine.forms());
    const auto* answer = std::get_if<tool::Answer>(&parsed);
    if (answer == nullptr) return tool::run(*std::get_if<tool::Settings>(&parsed), engine);
    return answer->is_mistake ? tool::complain(answer->text) : tool::print(answer->text);
}

}  // namespace graft
