#pragma once

#include <graft/tool/batch.hpp>
#include <graft/tool/command_line.hpp>
#include <graft/tool/json_report.hpp>

namespace graft {

namespace tool {

inline int complain(const std::string& message) {
    write_all(STDERR_FILENO, message + '\n');
    return exit_error;
}

/// Prints the outcomes in the order of their files, and gives the exit code.
inline int conclude(const Settings& settings, const std::vector<Outcome>& outcomes) {
    int code = 0;
    for (const Outcome& file : outcomes) {
        if (file.error) code = complain(file.error->describe(file.path == standard_input ? "<stdin>" : file.path));
        if (!write_all(STDOUT_FILENO, file.printed))
            return complain(system_failure("write").value().describe("<stdout>"));
        if (!settings.check || !file.changed) continue;
        write_all(STDERR_FILENO, concat(file.path, ": would change\n"));
        code = std::max(code, exit_would_change);
    }
    if (const Result<> written = settings.report.empty() ? Result<>{} : write_report(settings.report, outcomes);
        !written) {
        return complain(written.error().describe(settings.report));
    }
    return code;
}

}  // namespace tool

/// The whole of a tool like graft-opt, for the adapter and the emitter of a Pipeline, further emitters that `--emit`
/// chooses by their `name`, and the rules that `--rules` chooses from. Folders are searched for the adapter's
/// `extension`.
template <class P, class... More>
int opt_main(int argc, char** argv, const Rulebook<typename P::Document>& known, P pipeline = {}) {
    using A = decltype(pipeline.adapter);
    using Form = tool::Form<typename P::Document>;
    std::vector<Form> forms;
    Form::add(forms, pipeline.emitter);
    (Form::add(forms, More{}), ...);
    std::vector<std::string> names;
    for (const Form& form : forms) names.push_back(form.name);

    const auto parsed = tool::read_command_line(argc, argv, names);
    if (const int* code = std::get_if<int>(&parsed)) return *code;
    const auto& settings = std::get<tool::Settings>(parsed);
    if (settings.list_rules) {
        for (const auto& rule : known.entries())
            tool::write_all(STDOUT_FILENO, concat(rule.info.name, "\n    ", rule.assumptions, '\n'));
        return 0;
    }
    const auto rules = known.select(settings.rules);
    if (!rules) return tool::complain(concat("--rules: ", rules.error().message, "; --list-rules shows them"));

    const std::vector<tool::Found> files = tool::find_files(settings.paths, A::extension);
    if (settings.prints_result() && files.size() > 1 && settings.report.empty()) {
        return tool::complain(concat("there are ", files.size(),
                                     " files; say what to do with them: --diff, --write, --check or --report"));
    }
    const Form& form =
        *std::find_if(forms.begin(), forms.end(), [&](const Form& each) { return each.name == settings.form; });
    return tool::conclude(settings, tool::Batch<A>{{std::move(pipeline.adapter), form}, *rules, settings}.run(files));
}

}  // namespace graft
