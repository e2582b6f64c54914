#pragma once

#include <graft/python/rule_files/steps.hpp>
#include <graft/python/words/operands.hpp>
#include <map>

namespace graft::py::rule_files {

inline constexpr std::string_view near_name = "graft.rules.near";

/// Makes the pattern that matches a formula in every spelling.
class PatternMaker {
    using Is = Formula::Is;

public:
    /// The `modules` say whose methods the pattern means.
    PatternMaker(const Spellings& table, const Modules& modules, Formulas& formulas, const Formula& root)
        : table_(table), modules_(modules), formulas_(formulas), root_(root) {}

    Result<Any> make(const Formula& formula) {
        switch (formula.is) {
            case Is::capture: return capture(formula);
            case Is::literal: return Any{Lit{*read_scalar(formula.text)}};
            case Is::ellipsis: return Any{IsEllipsis{}};
            case Is::named: return Any{IsNamed{{}, formula.text}};
            case Is::call: return formula.text == near_name ? constant(formula) : call(formula);
            case Is::method: return call(formula);
            case Is::binary:
                return operation(about(formula.op).text, {"", ""}, formula.parts, formula.op == Operator::add);
            case Is::subscript: return node(Python::id<Subscript>, formula);
            case Is::slice: return node(Python::id<Slice>, formula);
            case Is::tuple: return node(Python::id<Tuple>, formula);
            case Is::list: return node(Python::id<List>, formula);
            default: return node(formula.is == Is::unary ? Python::id<Unary> : Python::id<Attribute>, formula);
        }
    }

private:
    static Any capture(const Formula& formula) {
        const graft::Slot slot{formula.slot};
        if (formula.sort == Sort::tensor) return tensor(slot);
        return formula.sort == Sort::number ? Any{number(slot)} : Any{slot};
    }

    static Result<Any> constant(const Formula& formula) {
        GRAFT_LET(given, bind(Signature{"value, tolerance=0"}, formula));
        std::array<double, 2> numbers{};
        for (std::size_t index = 0; index < numbers.size() && given[index] != nullptr; ++index) {
            const auto scalar = given[index]->is == Is::literal ? read_scalar(given[index]->text) : std::nullopt;
            if (!scalar || !scalar->is_number()) return fail("near() takes literal numbers", given[index]->span);
            numbers[index] = scalar->number;
        }
        return Any{near(numbers[0], numbers[1])};
    }

    /// Whether it is a tensor or a number, and so no string or list, whose `+` has an order.
    [[nodiscard]] bool is_arithmetic(const Formula& formula) const {
        if (formula.is == Is::literal) return read_scalar(formula.text)->is_number();
        if (formula.text == near_name) return true;
        if (formula.is_call()) {
            const Result<const Spelling*> spelling = spelling_for(formula);
            return spelling &&
                   ((*spelling)->operation->result == Sort::tensor || (*spelling)->operation->result == Sort::number);
        }
        if (formula.is != Is::binary) return formula.is == Is::unary || formula.sort != Sort::unknown;
        if (formula.op == Operator::add) return is_arithmetic(*formula.parts[0]) || is_arithmetic(*formula.parts[1]);
        if (formula.op == Operator::mul) return is_arithmetic(*formula.parts[0]) && is_arithmetic(*formula.parts[1]);
        return formula.op != Operator::mod;
    }

    Result<std::vector<Any>> make_each(const std::vector<const Formula*>& parts) {
        std::vector<Any> inputs;
        for (const Formula* part : parts) {
            GRAFT_LET(input, make(*part));
            inputs.push_back(input);
        }
        return inputs;
    }

    Result<Any> node(KindId kind, const Formula& formula) {
        GRAFT_LET(inputs, make_each(formula.parts));
        const Any plain = Any::op(kind, std::move(inputs));
        return Any{Detailed{{{}, plain}, &formula}, plain.traits()};
    }

    static Any::Traits traits_over(const std::vector<Any>& inputs) {
        Any::Traits traits{1, {Python::id<Call>, Python::id<Binary>, Python::id<InPlace>}};
        for (const Any& input : inputs) traits.size += input.traits().size;
        return traits;
    }

    Result<Any> operation(std::string_view name, std::vector<std::string_view> keywords,
                          const std::vector<const Formula*>& parts, bool adds) {
        GRAFT_LET(inputs, make_each(parts));
        const Any::Traits traits = traits_over(inputs);
        const bool commutes = adds && parts.size() == 2 && (is_arithmetic(*parts[0]) || is_arithmetic(*parts[1]));
        return Any{Operates{{}, name, std::move(keywords), std::move(inputs), commutes}, traits};
    }

    [[nodiscard]] Result<const Spelling*> spelling_for(const Formula& call) const {
        SpellingId id = table_.find(call.is == Is::call ? Spelling::Form::function : Spelling::Form::method, call.text);
        if (!id) {
            return fail(concat("graft does not know the ", call.is == Is::call ? "function '" : "method '", call.text,
                               "'; declare it with @operation"),
                        call.span);
        }
        if (call.is == Is::call) return &table_[id];
        // A package that the pattern names comes before one that the file only imports.
        std::array<std::vector<const Spelling*>, 2> found;
        for (; id; id = table_[id].alternative) {
            const std::string_view package = first_part(table_[id].operation->names[0]);
            const auto names_it = [&](const Formula& each) {
                return (each.is == Is::call || each.is == Is::named || each.is == Is::capture) &&
                       is_under(each.text, package);
            };
            if (modules_.contains(package)) found[root_.any(names_it) ? 0 : 1].push_back(&table_[id]);
        }
        const auto& best = found[found[0].empty() ? 1 : 0];
        if (!best.empty() &&
            first_part(best.front()->operation->names[0]) == first_part(best.back()->operation->names[0]))
            return best.front();
        return fail(
            concat("whose method is '", call.text, "'? Import its framework, and annotate a parameter with its Tensor"),
            call.span);
    }

    /// The arguments go to the operation's parameters, in their order.
    Result<Any> call(const Formula& formula) {
        GRAFT_LET(spelling, spelling_for(formula));
        if (spelling->in_place)
            return fail("write the plain operation; it matches its in-place spellings too", formula.span);
        const Operation& known = *spelling->operation;
        const auto bound = bind(spelling->signature, formula);
        if (spelling->signature.open && (!bound || bound->empty())) return as_written(known, formula);
        GRAFT_LET(given, bound);
        std::map<std::size_t, const Formula*> by_slot;
        for (std::size_t index = 0; index < given.size(); ++index) {
            const Signature::Entry& entry = spelling->signature.entries[index];
            const std::size_t slot = known.signature.find(entry.means);
            const bool is_shared = slot < known.signature.entries.size();
            const Formula* argument = given[index];
            const bool is_default =
                argument == nullptr || (argument->is == Is::literal && argument->text == entry.fallback);
            if (!is_shared || entry.pinned) {
                if (!is_default) return fail(concat("a pattern cannot set '", entry.name, "'"), argument->span);
            } else if (argument != nullptr) {
                by_slot[slot] = argument;
            } else if (entry.fallback != known.signature.entries[slot].fallback && read_scalar(entry.fallback)) {
                by_slot[slot] = &keep(entry.fallback);
            }
        }
        std::vector<std::string_view> keywords;
        std::vector<const Formula*> parts;
        for (const auto& [slot, argument] : by_slot) {
            keywords.emplace_back(keep(known.signature.entries[slot].name).text);
            parts.push_back(argument);
        }
        return operation(keep(known.names[0]).text, std::move(keywords), parts, known.answers_to("+"));
    }

    Result<Any> as_written(const Operation& known, const Formula& call) {
        std::vector<std::string_view> keywords;
        std::vector<const Formula*> parts;
        for (const Formula* part : call.parts) {
            keywords.push_back(part->is == Is::keyword ? part->text : std::string_view{});
            parts.push_back(part->is == Is::keyword ? part->parts[0] : part);
        }
        GRAFT_LET(inputs, make_each(parts));
        return Any{AsWritten{{{}, keep(known.names[0]).text, std::move(keywords), inputs}, last_part(call.text)},
                   traits_over(inputs)};
    }

    /// The argument for each parameter; null for a default.
    static Result<std::vector<const Formula*>> bind(const Signature& signature, const Formula& call) {
        std::vector<const Formula*> given(signature.entries.size());
        for (std::size_t place = 0; place < call.parts.size(); ++place) {
            const Formula* argument = call.parts[place];
            const bool is_keyword = argument->is == Is::keyword;
            const std::size_t index = is_keyword ? signature.find(argument->text) : place;
            if (is_keyword && index >= given.size())
                return fail(concat("graft knows no parameter '", argument->text, "' of '", call.text, "'"),
                            argument->span);
            if (index >= given.size() || (!is_keyword && signature.entries[index].keyword_only))
                return fail(concat("too many arguments for what graft knows of '", call.text, "'"), call.span);
            if (std::exchange(given[index], is_keyword ? argument->parts[0] : argument) != nullptr)
                return fail(concat("'", signature.entries[index].name, "' is given twice"), argument->span);
        }
        for (std::size_t index = 0; index < given.size(); ++index) {
            if (given[index] == nullptr && signature.entries[index].fallback.empty())
                return fail(concat("'", call.text, "' needs the argument '", signature.entries[index].name, "'"),
                            call.span);
        }
        return given;
    }

    /// A rule may outlive the table.
    const Formula& keep(std::string_view text) { return formulas_.emplace_back(Formula{.text = std::string{text}}); }

    const Spellings& table_;
    const Modules& modules_;
    Formulas& formulas_;
    const Formula& root_;
};

}  // namespace graft::py::rule_files
