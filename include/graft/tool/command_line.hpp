#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <graft/tool/settings.hpp>
#include <thread>
#include <variant>

namespace graft::tool {

inline constexpr int exit_would_change = 1;
inline constexpr int exit_error = 2;

/// The settings; or an exit code, once help or a mistake has been printed. The first of `forms` is the default.
inline std::variant<Settings, int> read_command_line(int argc, char** argv, const std::vector<std::string>& forms) {
    Settings settings;
    settings.form = forms.front();
    settings.threads = std::max(1U, std::thread::hardware_concurrency());

    CLI::App app{"Rewrites files by rule. With none of --diff, --write and --check it prints the result for one file.",
                 std::filesystem::path{argv[0]}.filename()};
    app.add_option("PATH", settings.paths, "Files and folders; - is standard input");
    app.add_option("--rules", settings.rules, "Packs and single rules, comma-separated; none by default")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_flag("--diff", settings.diff, "Print a unified diff");
    app.add_flag("--write", settings.write, "Replace the files that change, each atomically");
    app.add_flag("--check", settings.check, "Exit with 1 if a file would change")->excludes("--write");
    app.add_option("--emit", settings.form, "The form of the result")
        ->check(CLI::IsMember(forms))
        ->capture_default_str();
    app.add_option("--report", settings.report, "Write rewrites, refusals and errors to this file, as JSON");
    app.add_option("-j,--jobs", settings.threads, "Threads; all cores by default")->check(CLI::Range(1, 1024));
    app.add_flag("--list-rules", settings.list_rules, "List the rules with their assumptions");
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
