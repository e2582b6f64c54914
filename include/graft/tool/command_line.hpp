#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <graft/tool/parallel.hpp>
#include <graft/tool/settings.hpp>
#include <variant>

namespace graft::tool {

#ifdef GRAFT_VERSION
inline constexpr std::string_view version = GRAFT_VERSION;
#else
inline constexpr std::string_view version = "(unknown version)";
#endif

/// The settings; or an exit code, once help or a mistake has been printed. The first of `forms` is the default.
inline std::variant<Settings, int> read_command_line(int argc, char** argv, const std::vector<std::string>& forms) {
    Settings settings;
    settings.form = forms.front();
    settings.threads = usable_cores();

    CLI::App app{"Rewrites files by rule. With none of --diff, --write and --check it prints the result for one file.",
                 std::filesystem::path{argv[0]}.filename()};
    app.add_option("PATH", settings.paths, "Files and folders; - is standard input");
    app.add_option("--rules", settings.rules, "Packs, single rules and rule files, comma-separated; none by default")
        ->type_name("LIST")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_flag("--diff", settings.diff, "Print a unified diff");
    app.add_flag("--write", settings.write, "Replace the files that change, each atomically");
    app.add_flag("--check", settings.check, "Exit with 1 if a file would change")->excludes("--write");
    app.add_option("--emit", settings.form, "The form of the result")
        ->check(CLI::IsMember(forms))
        ->capture_default_str();
    app.add_flag("--explain", settings.explain, "Say where a rule nearly matched, and why it did not");
    app.add_option("--report", settings.report, "Write rewrites, refusals and errors as JSON; - is standard output")
        ->type_name("FILE");
    app.add_option("--exclude", settings.excludes, "Leave out files and folders that match, such as tests or *_pb2.py")
        ->type_name("GLOBS")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--color", settings.colour, "With auto: on a terminal, unless NO_COLOR is set")
        ->check(CLI::IsMember({"auto", "always", "never"}))
        ->capture_default_str();
    app.add_flag("-q,--quiet", settings.quiet, "Print no progress and no summary");
    app.add_option("-j,--jobs", settings.threads, "Threads; all cores by default")->check(CLI::Range(1, 1024));
    app.add_flag("--list-rules", settings.list_rules, "List the rules, or those of --rules, with their assumptions");
    app.set_version_flag("--version", concat(app.get_name(), ' ', version));
    app.footer("Exit 2 means an error. A file with an error is left untouched, and the others are still done.");
    try {
        app.parse(argc, argv);
        if (settings.paths.empty() && !settings.list_rules) throw CLI::RequiredError{"PATH"};
    } catch (const CLI::ParseError& mistake) {
        return app.exit(mistake) == 0 ? 0 : exit_error;
    }
    return settings;
}

}  // namespace graft::tool
