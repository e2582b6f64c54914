#pragma once

#include <graft/python/resolver/spellings.hpp>
#include <graft/python/rule_files/evaluator.hpp>
#include <graft/python/syntax/parse.hpp>

namespace graft::py::rule_files {

/// What `@operation(...)` and the function under it say, as spellings for a table.
class DeclaredOperation {
public:
    /// `decorator` is the call of `operation`.
    static Result<DeclaredOperation> read(const Source& source, const Definition& definition,
                                          const Formula& decorator) {
        DeclaredOperation declared;
        declared.span_ = decorator.span;
        for (const Formula* argument : decorator.parts) GRAFT_TRY(declared.add_argument(*argument));
        if (declared.functions_.empty())
            return fail("@operation needs the dotted name of the function, as a string", decorator.span);
        for (const AstId each : definition.parameters) GRAFT_TRY(declared.add_parameter(source, each));
        if (declared.parameters_.empty() || declared.parameters_.size() > max_parameters)
            return fail(concat("an operation has from 1 to ", max_parameters, " parameters"),
                        source.ast[definition.name].span);
        return declared;
    }

    [[nodiscard]] const std::string& name() const { return functions_.front(); }

    /// If the table has its first name already, the others become spellings of that operation.
    Result<> add_to(Spellings& table, Sort result) const {
        const Operation* known = table.operation(name());
        const std::string all = parameter_list(0, parameters_.size(), known);
        std::vector<std::string> spellings;
        const auto add = [&](Spelling::Form form, const std::string& key, std::string text) {
            for (SpellingId id = table.find(form, key); id && known != nullptr; id = table[id].alternative) {
                if (table[id].operation == known) return;
            }
            spellings.push_back(std::move(text));
        };
        for (const std::string& each : functions_) add(Spelling::Form::function, each, concat(each, '(', all, ')'));
        if (!method_.empty()) add(Spelling::Form::method, method_, concat('.', method_, '(', all, ')'));
        if (!layer_.empty()) {
            add(Spelling::Form::layer, layer_,
                concat(layer_, '(', parameter_list(1, parameters_.size(), known), ")(", parameter_list(0, 1, known),
                       ')'));
        }
        for (std::size_t index = 0; index < spellings.size(); ++index) {
            const std::string_view text = table.keep(spellings[index]);
            const Result<> added = known == nullptr && index == 0
                                       ? table.add(Row{text, table.keep(all), effects_, result})
                                       : table.extend(name(), text);
            if (!added) return fail(added.error().message, span_);
        }
        return {};
    }

private:
    struct Parameter {
        std::string name;
        std::string fallback;
        bool keyword_only = false;
    };

    static bool is_identifier(std::string_view text) {
        const Result<Source> parsed = parse(std::string{text});
        return parsed && parsed->ast.kind(AstId{1}) == Syntax::Name && parsed->name_of(AstId{1}) == text;
    }

    /// A name with `dots` or with none. It goes into generated code as it is.
    static Result<std::string> name_in(const Formula& argument, bool dots) {
        const auto scalar = argument.is == Formula::Is::literal ? read_scalar(argument.text) : std::nullopt;
        const std::string_view text = scalar ? scalar->text : "";
        std::string name;
        for (const std::string_view part : split(text, '.')) {
            if (is_identifier(part)) name += concat(name.empty() ? "" : ".", part);
        }
        if (!name.empty() && name == text && (first_part(name) != name) == dots) return name;
        return fail(dots ? R"(this must be a dotted name in a string, such as "mylib.ops.scale")"
                         : R"(this must be a name in a string, such as "scale")",
                    argument.span);
    }

    Result<> add_argument(const Formula& argument) {
        const std::string_view keyword = argument.is == Formula::Is::keyword ? argument.text : std::string_view{};
        const Formula& value = keyword.empty() ? argument : *argument.parts[0];
        if (keyword == "aliases" || keyword == "stateful") {
            GRAFT_LET(is_set, flag_of(value));
            if (is_set) effects_ = effects_ | (keyword == "aliases" ? row::view : row::stateful);
            return {};
        }
        if (!keyword.empty() && keyword != "method" && keyword != "layer")
            return fail("@operation takes the keywords method, layer, aliases and stateful", argument.span);
        GRAFT_LET(name, name_in(value, keyword != "method"));
        (keyword.empty() ? functions_.emplace_back() : (keyword == "method" ? method_ : layer_)) = name;
        return {};
    }

    Result<> add_parameter(const Source& source, AstId parameter) {
        const Ast& ast = source.ast;
        const ParameterKind kind = ast[parameter].parameter_kind();
        if (kind == ParameterKind::variadic || kind == ParameterKind::variadic_keywords)
            return fail("an operation names each of its parameters", ast[parameter].span);
        const AstId given = ast.child(parameter, 2);
        const std::string_view fallback = given ? source.text_of(given) : "";
        if (given && (!read_scalar(fallback) || fallback.find_first_of(",;()") != std::string_view::npos))
            return fail("a default is None, True, False, a number, or a string with none of ,;()", ast[given].span);
        parameters_.push_back({std::string{source.name_of(ast.child(parameter, 0))}, std::string{fallback},
                               kind == ParameterKind::keyword_only});
        return {};
    }

    /// In the notation of a Row. A parameter stands for the known operation's of its name, or else of its place.
    [[nodiscard]] std::string parameter_list(std::size_t first, std::size_t end, const Operation* known) const {
        std::string text;
        for (std::size_t index = first; index < end; ++index) {
            const Parameter& each = parameters_[index];
            const bool writes = !each.fallback.empty() && (each.name == "out" || each.name == "inplace");
            text += concat(each.keyword_only ? "*, " : "", writes ? "!" : "", each.name);
            if (known != nullptr && !writes && !each.keyword_only) {
                const auto& entries = known->signature.entries;
                if (known->signature.find(each.name) == entries.size() && index < entries.size() &&
                    !entries[index].keyword_only && !has_parameter(entries[index].name))
                    text += concat(':', entries[index].name);
            }
            text += concat(each.fallback.empty() ? "" : "=", each.fallback, ", ");
        }
        return text;
    }

    [[nodiscard]] bool has_parameter(std::string_view name) const {
        return std::any_of(parameters_.begin(), parameters_.end(),
                           [&](const Parameter& each) { return each.name == name; });
    }

    Span span_{};
    std::vector<std::string> functions_;
    std::string method_;
    std::string layer_;
    std::vector<Parameter> parameters_;
    Effects effects_ = row::fresh;
};

}  // namespace graft::py::rule_files
