#pragma once

// Python allows only 100 levels of indentation, so the blocks of a function are written side by side, and a value that
// several of them use is a variable of that function. This is the graph's meaning, since a block only ever needs the
// latest run of the blocks around it. A closure can outlive that run, and so gets the values that it uses as arguments.

#include <graft/anf/emit/statements.hpp>
#include <graft/anf/emit/text.hpp>
#include <set>

namespace graft::anf {

/// Writes outermost functions as Python.
class Definitions : Statements {
public:
    Definitions(const Module& module, std::string runtime, std::string_view newline = "\n")
        : Statements(module, std::move(runtime)), newline_(newline) {}

    /// The statements of a function, each on a new line.
    std::string body(NodeId function, std::string indentation) {
        count_ = 0;
        indentation_ = std::move(indentation);
        parameter_names_.clear();
        module_.for_each_in(function, [&](NodeId node) {
            if (is<Parameter>(module_, node)) parameter_names_.insert(get<Parameter>(node).name);
        });
        indented([&] { closure_body(function); });
        return std::exchange(text_, {});
    }

    /// A whole `def`, with no defaults, annotations or decorators.
    std::string bare(NodeId function, std::string_view as, const std::string& indentation) {
        const std::string list = parameter_list(module_, function, [&](NodeId each) { return declared(each); });
        return concat(indentation, "def ", as, '(', list, "):", body(function, indentation), newline_);
    }

private:
    template <class... Parts>
    void line(const Parts&... parts) {
        text_ += concat(newline_, indentation_, parts...);
    }
    template <class Write>
    void indented(Write write) {
        indentation_ += "    ";
        write();
        indentation_.resize(indentation_.size() - 4);
    }

    /// The name of a parameter in its `def`.
    std::string declared(NodeId parameter) {
        const Symbol given = get<Parameter>(parameter).name;
        if (given) return std::string{text(given)};
        return is_shared(parameter) ? unused(name(parameter) + "_in") : name(parameter);
    }

    void copy_parameters(NodeId function) {
        for (const NodeId parameter : module_.parameters(function)) {
            if (has_users(module_, parameter) && declared(parameter) != name(parameter))
                line(name(parameter), " = ", declared(parameter));
        }
    }

    /// Whether other blocks than its own use a value.
    [[nodiscard]] bool is_shared(NodeId node) const {
        if (module_.result_count(node) == 0 || module_.has_role(node, Role::block) || is<Nothing>(module_, node))
            return false;
        const auto users = module_.users(value_of(node));
        return std::any_of(users.begin(), users.end(),
                           [&](NodeId user) { return module_.block_of(user) != module_.block_of(node); });
    }

    /// The shared values that a piece of a closure assigns, each followed by `separator`.
    std::string shared_in(NodeId piece, std::string_view separator) {
        std::string list;
        for (const NodeId node : nodes_in(module_, module_.first_block(piece))) {
            const bool is_closure_parameter = is<Parameter>(module_, node) && module_.is_closure(piece);
            if (!is_closure_parameter && is_shared(node)) (list += name(node)) += separator;
        }
        return list;
    }

    /// `global` and `nonlocal` statements for the names that are assigned, or that a parameter would hide.
    [[nodiscard]] std::set<std::string> declarations(NodeId piece) const {
        std::set<std::string> all;
        for (const NodeId node : nodes_in(module_, module_.first_block(piece))) {
            if (is<Assign>(module_, node)) {
                const Assign assign = get<Assign>(node);
                all.insert(concat(assign.space == Space::global ? "global " : "nonlocal ", text(assign.name)));
            } else if (is<Resolve>(module_, node) && get<Resolve>(node).space == Space::global &&
                       parameter_names_.contains(get<Resolve>(node).name)) {
                all.insert(concat("global ", text(get<Resolve>(node).name)));
            }
        }
        return all;
    }

    void closure_body(NodeId function) {
        if (const Symbol docstring = module_.signature(function).docstring) line(enclosed(docstring));
        copy_parameters(function);
        const std::vector<NodeId> pieces = module_.pieces(function);
        if (pieces.size() == 1 && module_.has_role(function, Role::function) && declarations(function).empty())
            return statements(function, true);

        std::string shared;
        for (const NodeId piece : pieces) shared += shared_in(piece, " = ");
        if (!shared.empty()) line(shared, "None");
        const std::string entry = runtime_ + "_start";
        for (const NodeId piece : pieces) {
            const auto spell = [&](NodeId parameter) { return declared(parameter); };
            piece == function ? line("def ", entry, "():")
                              : line("def ", name(piece), '(', parameter_list(module_, piece, spell), "):");
            indented([&] {
                for (const std::string& declaration : declarations(piece)) line(declaration);
                if (const std::string own = shared_in(piece, ", "); !own.empty())
                    line("nonlocal ", std::string_view{own}.substr(0, own.size() - 2));
                if (piece != function) copy_parameters(piece);
                statements(piece, false);
            });
        }
        module_.has_role(function, Role::generator) ? line("return ", runtime_, ".generate(", entry, ')')
                                                    : line("return ", runtime_, ".run(", entry, ")[0]");
    }

    void statements(NodeId piece, bool returns_directly) {
        for (const NodeId node : nodes_in(module_, module_.first_block(piece))) {
            if (module_.is_closure(node)) {
                closure(node);
            } else if (returns_directly && is<Return>(module_, node)) {
                line("return ", operand(node));
            } else if (!is<Function, Parameter>(module_, node)) {
                if (const std::string spelled = statement(node); !spelled.empty()) line(spelled);
            }
        }
    }

    /// The values from outside a closure that it uses.
    std::string captures(NodeId function) {
        std::set<NodeId> known;
        std::string list;
        module_.for_each_in(function, [&](NodeId node) {
            known.insert(node);
            for (std::size_t index = 0; index < module_.operand_count(node); ++index) {
                const NodeId used = module_.source_of(node, index);
                if (!is<Nothing>(module_, used) && known.insert(used).second)
                    (list += list.empty() ? "" : ", ") += name(used);
            }
        });
        return list;
    }

    [[nodiscard]] std::string annotation(std::string_view lead, Symbol spelling) const {
        return spelling ? concat(lead, enclosed(spelling)) : "";
    }

    void closure(NodeId function) {
        const Signature signature = module_.signature(function);
        const std::string captured = captures(function);
        std::size_t defaults = 0;
        const std::string list = parameter_list(module_, function, [&](NodeId node) {
            const Parameter parameter = get<Parameter>(node);
            return concat(declared(node), annotation(": ", parameter.annotation),
                          parameter.fallback ? '=' + operand(function, defaults++) : "");
        });
        line("def ", runtime_, "_make(", captured, "):");
        indented([&] {
            line("def ", name(function), '(', list, ')', annotation(" -> ", signature.returns), ':');
            indented([&] { closure_body(function); });
            line("return ", runtime_, ".named(", name(function), ", \"", text(signature.name), "\", \"",
                 text(signature.qualified_name), "\")");
        });
        line(name(function), " = ", runtime_, "_make(", captured, ')');
    }

    std::string_view newline_;
    std::string indentation_;
    std::string text_;
    std::set<Symbol> parameter_names_;
};

}  // namespace graft::anf
