#pragma once

#include <graft/tool/batch.hpp>
#include <graft/tool/engine.hpp>

namespace graft::tool {

/// Reads a file of rules, which may also teach the adapter. `is_rule_file` tells one from its bytes.
template <class R, class A>
concept RuleReader = requires(const R& reader, Input input, A& adapter, std::string_view bytes) {
    { R::extension } -> std::convertible_to<std::string_view>;
    { R::is_rule_file(bytes) } -> std::same_as<bool>;
    { reader.read(std::move(input), adapter) } -> std::same_as<Result<Rulebook<typename A::Document>>>;
};

/// The Engine of a Pipeline.
template <class P>
class PipelineEngine final : public Engine {
    using A = decltype(P::adapter);
    using Document = typename P::Document;
    using Rules = Rulebook<Document>;

public:
    explicit PipelineEngine(Rules known, P pipeline = {})
        : pipeline_{std::move(pipeline.adapter)}, rules_(std::move(known)) {
        add(pipeline.emitter);
    }

    /// An emitter, several Emitters, or a RuleReader.
    template <class Policy>
    void add(Policy policy) {
        if constexpr (RuleReader<Policy, A>) {
            rule_file_extension_ = Policy::extension;
            is_rule_file_ = &Policy::is_rule_file;
            read_rules_ = [this, policy](Input input) { return policy.read(std::move(input), pipeline_.adapter); };
        } else {
            Form<Document>::add(forms_, policy);
        }
    }

    /// A rule that users know of and this tool cannot run, and why.
    void withhold(RuleNote rule) { withheld_.push_back(std::move(rule)); }

    [[nodiscard]] std::string_view extension() const override { return A::extension; }

    [[nodiscard]] std::vector<std::string> forms() const override {
        std::vector<std::string> names;
        for (const Form<Document>& form : forms_) names.push_back(form.name);
        return names;
    }

    [[nodiscard]] std::vector<RuleNote> rules() const override {
        std::vector<RuleNote> notes;
        for (const auto& rule : rules_.entries())
            notes.push_back({std::string{rule.info.name}, std::string{rule.assumptions}});
        return notes;
    }

    Result<> choose(const Settings& settings) override {
        std::vector<typename Rules::Entry> chosen;
        std::vector<std::string> names;
        for (const std::string& name : settings.rules) {
            if (name.empty() || std::count(settings.rules.data(), &name, name) > 0) continue;
            const auto withheld = std::find_if(withheld_.begin(), withheld_.end(),
                                               [&](const RuleNote& each) { return each.name == name; });
            if (withheld != withheld_.end()) return fail(concat("--rules: ", name, ' ', withheld->text));
            if (read_rules_ && (name.ends_with(rule_file_extension_) || name.find('/') != std::string::npos)) {
                GRAFT_LET(read, rules_of_file(name, settings));
                chosen.insert(chosen.end(), read.entries().begin(), read.entries().end());
            } else {
                names.push_back(name);
            }
        }
        const Result<Rules> named = rules_.select(names);
        if (!named) return fail(concat("--rules: ", named.error().message, "; --list-rules shows them"));
        chosen.insert(chosen.end(), named->entries().begin(), named->entries().end());
        rules_ = Rules{std::move(chosen)};
        return {};
    }

    void run(const Settings& settings, std::vector<Outcome>& files) override {
        const auto form = std::find_if(forms_.begin(), forms_.end(),
                                       [&](const Form<Document>& each) { return each.name == settings.form; });
        pipeline_.emitter = *form;
        Batch<A>{pipeline_, rules_, settings, files, is_rule_file_}.run();
    }

private:
    Result<Rules> rules_of_file(const std::string& path, const Settings& settings) {
        const Result<std::string> bytes = read_file(path);
        if (!bytes) return fail(bytes.error().describe(path));
        Result<Rules> read = read_rules_({path, *bytes});
        if (read) return read;
        return fail(
            concat(read.error().describe(path), '\n', excerpt(*bytes, read.error(), {settings, STDERR_FILENO})));
    }

    Pipeline<A, Form<Document>> pipeline_;
    Rules rules_;
    std::vector<Form<Document>> forms_;
    std::vector<RuleNote> withheld_;
    std::string_view rule_file_extension_;
    bool (*is_rule_file_)(std::string_view) = nullptr;
    std::function<Result<Rules>(Input)> read_rules_;
};

}  // namespace graft::tool
