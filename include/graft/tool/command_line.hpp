#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <graft/tool/files.hpp>
#include <graft/tool/parallel.hpp>
#include <graft/tool/settings.hpp>
#include <sstream>
#include <variant>

namespace graft::tool {

#ifdef GRAFT_VERSION
inline constexpr std::string_view version = GRAFT_VERSION;
#else
inline constexpr std::string_view version = "(unknown version)";
#endif

namespace detail {

/// CLI11 would take the next option for a value that was left out.
inline std::string check_value(const std::string& value) {
    return value.starts_with("--") ? concat("a value must come before ", value) : "";
}

/// Each may be a comma-separated list.
inline std::vector<std::string> flattened(const std::vector<std::string>& lists) {
    std::vector<std::string> all;
    for (const std::string& list : lists) {
        for (const std::string_view each : split(list, ',')) all.emplace_back(each);
    }
    return all;
}

/// What is wrong with the options taken together, or nothing.
inline std::string_view conflict(const Settings& settings) {
    const auto has_path = [&](std::string_view path) {
        return std::find(settings.paths.begin(), settings.paths.end(), path) != settings.paths.end();
    };
    if (settings.paths.empty() && !settings.list_rules)
        return "PATH is required: a file, a folder, or - for standard input";
    if (settings.write && settings.check) return "--check changes nothing, so it cannot go with --write";
    if (has_path("")) return "a PATH is empty";
    if (settings.report == standard_input && (settings.diff || (settings.write && has_path(standard_input))))
        return "--report - needs standard output to itself; give it a file";
    return {};
}

}  // namespace detail

/// What to print in place of a run: help or the version, or else a mistake.
struct Answer {
    std::string text;
    bool is_mistake = false;
};

/// The first of `forms` is the default.
inline std::variant<Settings, Answer> read_command_line(int argc, char** argv, const std::vector<std::string>& forms) {
    Settings settings;
    settings.form = forms.front();
    settings.threads = usable_cores();

    std::string form_names = forms.front() + " (default)";
    for (std::size_t index = 1; index < forms.size(); ++index) form_names += ", " + forms[index];

    CLI::App app{"Rewrites files by rule. With none of --diff, --write and --check it prints the result for one file.",
                 std::filesystem::path{argc > 0 ? argv[0] : ""}.filename()};
    app.add_option("PATH", settings.paths, "Files and folders; - is standard input");
    app.add_option("--rules", settings.rules, "Packs, single rules and rule files, comma-separated; none by default")
        ->option_text("LIST")
        ->check(detail::check_value)
        ->allow_extra_args(false);
    app.add_flag("--diff", settings.diff, "Print a unified diff");
    app.add_flag("--write", settings.write, "Replace the files that change, each atomically");
    app.add_flag("--check", settings.check, "Exit with 1 if a file would change");
    app.add_option("--emit", settings.form, "The form of the result: " + form_names)
        ->option_text("FORM")
        ->check(CLI::IsMember(forms));
    app.add_flag("--explain", settings.explain, "Say where a rule nearly matched, and why it did not");
    app.add_option("--report", settings.report, "Write rewrites, refusals and errors as JSON; - is standard output")
        ->type_name("FILE")
        ->check(detail::check_value);
    app.add_option("--exclude", settings.excludes, "Leave out files and folders that match, such as tests or *_pb2.py")
        ->option_text("GLOBS")
        ->check(detail::check_value)
        ->allow_extra_args(false);
    app.add_option("--color", settings.colour, "always, never, or auto: on a terminal, unless NO_COLOR is set")
        ->option_text("WHEN")
        ->check(CLI::IsMember({"auto", "always", "never"}));
    app.add_flag("-q,--quiet", settings.quiet, "Print no progress and no summary");
    app.add_option("-j,--jobs", settings.threads, "Threads; all cores by default")
        ->option_text("N")
        ->check(CLI::Range(1, 1024));
    app.add_flag("--list-rules", settings.list_rules, "List the rules, or those of --rules, with their assumptions");
    app.set_version_flag("--version", concat(app.get_name(), ' ', version));
    app.footer("Exit 2 means an error. A file with an error is left untouched, and the others are still done.");
    try {
        app.parse(argc, argv);
        if (const std::string_view why = detail::conflict(settings); !why.empty())
            throw CLI::ValidationError{std::string{why}};
    } catch (const CLI::ParseError& mistake) {
        std::ostringstream text;
        const bool is_mistake = app.exit(mistake, text, text) != 0;
        return Answer{text.str(), is_mistake};
    }
    settings.rules = detail::flattened(settings.rules);
    settings.excludes = detail::flattened(settings.excludes);
    return settings;
}

}  // namespace graft::tool
