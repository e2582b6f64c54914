#pragma once

#include <graft/python/edit/function.hpp>
#include <graft/python/edit/paths.hpp>
#include <graft/python/edit/prune.hpp>
#include <graft/python/emit/source_emitter.hpp>

namespace graft::py::edit {

/// Edits the functions and classes of a module by name. An edit of a class is one of all its instances.
class Editor {
public:
    /// The module must be lowered. `code` gives the edited file.
    explicit Editor(Module module) : module_(std::move(module)) {}
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() = default;

    /// Called after each edit, with the qualified name of the function, or none for the module.
    std::vector<std::function<void(std::string_view)>> observers;

    [[nodiscard]] bool is_modified() const { return modified_; }

    /// `helper` or `Net.forward`.
    Result<Function*> function(std::string_view name) {
        GRAFT_TRY(check_module());
        const std::size_t dot = name.rfind('.');
        const bool is_method = dot != std::string_view::npos;
        const AstId owner = is_method ? definition_in(ast_.root(), name.substr(0, dot), Syntax::ClassDef) : AstId{};
        const AstId id = is_method && !owner ? AstId{}
                                             : definition_in(owner ? ast_.children(owner).back() : ast_.root(),
                                                             last_part(name), Syntax::FunctionDef);
        if (!id) return fail(concat("there is no function '", name, "'"));
        return open(id, owner);
    }

    /// What a call runs: the entry method of a user's network, a helper method, or a function.
    Result<Function*> sub_tree(const Node& node) {
        GRAFT_LET(caller, opened(node));
        const std::string& path = (*node.listing)[node.id].path;
        const Meaning* callee = meaning_of(module_, path, caller->id, caller->owner);
        const auto site = callee == nullptr ? std::nullopt : callee->entry ? callee->entry : callee->definition;
        if (site && site->file != module_.path) return fail(concat("'", path, "' is defined in ", site->file));
        for (const AstId top : ast_.children(ast_.root())) {
            const bool is_class = ast_.kind(top) == Syntax::ClassDef;
            for (const AstId id : is_class ? ast_.children(ast_.children(top).back()) : std::span{&top, 1}) {
                if (site && ast_.kind(id) == Syntax::FunctionDef && ast_[id].span.begin == site->offset)
                    return open(id, is_class ? top : AstId{});
            }
        }
        const bool is_own = caller->owner && path == concat(caller->function->self(), '.', last_part(path));
        if (is_own && !site) return function(concat(name_of(caller->owner), '.', last_part(path)));
        return fail(concat("'", path, "' is no function or network of this file"));
    }

    /// Assigns a new field at the end of `__init__`, and returns its name: `wanted`, with a number if that is taken.
    Result<std::string> add_field(std::string_view class_name, std::string_view wanted, std::string_view value) {
        GRAFT_TRY(check_name(wanted));
        GRAFT_LET(made, checked(value));
        const auto is_taken = [&](const std::string& name) {
            return source_.symbols.find(name) || added_.contains(concat(class_name, '.', name));
        };
        std::string name{wanted};
        for (std::size_t number = 1; is_taken(name); ++number) name = concat(wanted, '_', number);
        GRAFT_TRY(initialise(class_name, "", concat(name, " = ", made),
                             [&] { added_.insert(concat(class_name, '.', name)); }));
        return name;
    }

    /// The classes of the layers in the container that a node calls or reads. An unknown one is empty.
    Result<std::vector<std::string>> layers(const Node& node) {
        GRAFT_LET(held, container(node));
        return held->layers;
    }
    /// `value` makes the layer, as in `nn.ReLU()`.
    Result<> insert_layer(const Node& node, std::size_t index, std::string_view value) {
        GRAFT_LET(held, container(node, index, 1));
        GRAFT_LET(made, checked(value));
        const std::string call = index == held->layers.size() ? ".append(" : concat(held->insert, index, ", ");
        return initialise(held->owner, "", concat(held->field, call, made, ')'), [&] {
            held->layers.emplace(held->layers.begin() + static_cast<std::ptrdiff_t>(index), class_in(value));
        });
    }
    Result<> replace_layer(const Node& node, std::size_t index, std::string_view value) {
        GRAFT_LET(held, container(node, index));
        GRAFT_LET(made, checked(value));
        return initialise(held->owner, "", concat(held->field, '[', index, "] = ", made),
                          [&] { held->layers[index] = class_in(value); });
    }
    Result<> erase_layer(const Node& node, std::size_t index) {
        GRAFT_LET(held, container(node, index));
        return initialise(held->owner, "del ", concat(held->field, '[', index, ']'),
                          [&] { held->layers.erase(held->layers.begin() + static_cast<std::ptrdiff_t>(index)); });
    }

    /// Imports or definitions. They go after the imports that open the file, once.
    Result<> add_code(std::string code) {
        GRAFT_TRY(check_module());
        GRAFT_TRY(statements_of(code));
        const auto is_there = [&](AstId statement) { return source_.text_of(statement) == code; };
        if (std::ranges::find(preamble_, code) != preamble_.end() || std::ranges::any_of(opening(), is_there))
            return {};
        preamble_.push_back(std::move(code));
        changed({});
        return {};
    }

    /// The edited file. With `prune`, without the fields and imports that the edits left unused.
    Result<std::string> code(bool prune = false) const {
        if (!modified_) return SourceEmitter{}.emit(module_);
        const Layout layout{source_};
        std::vector<Layout::Patch> patches;
        const auto above = [&](AstId statement, std::string_view text) {
            for (std::size_t at = 0, end = 0; end < text.size(); at = end + 1) {
                end = std::min(text.find('\n', at), text.size());
                patches.push_back(layout.line_above(whole_span(ast_, statement).begin, text.substr(at, end - at)));
            }
        };
        const auto statements = ast_.children(ast_.root());
        std::string appended;
        for (const std::string& each : preamble_) {
            opening().size() < statements.size() ? above(statements[opening().size()], each)
                                                 : void(appended += concat('\n', each, '\n'));
        }
        for (const auto& [owner, text] : new_inits_) {
            const auto members = ast_.children(ast_.children(owner).back());
            above(*std::ranges::find(members, Syntax::FunctionDef, [&](AstId id) { return ast_.kind(id); }), text);
        }
        for (const auto& [id, each] : functions_) {
            GRAFT_LET(text, each.function->code());
            patches.push_back({each.function->span(), std::move(text)});
        }
        std::string text = Layout::apply(*source_.text, patches) + appended;
        if (prune) {
            // The text is UTF-8 here, whatever it declares.
            if (!source_.encoding.empty()) return fail(concat("a file in ", source_.encoding, " cannot be pruned"));
            GRAFT_LET(without_fields, without_unused(source_, std::move(text), Syntax::Attribute));
            return without_unused(source_, std::move(without_fields), Syntax::Name);
        }
        return encoded(source_, std::move(text));
    }

private:
    struct Opened {
        AstId id;
        AstId owner;
        std::unique_ptr<Function> function;
    };
    struct Container {
        std::string owner;
        std::string field;
        std::string_view insert;
        std::vector<std::string> layers{};
    };

    [[nodiscard]] std::string_view name_of(AstId definition) const {
        return source_.name_of(ast_.child(definition, 1));
    }
    static std::string_view class_in(std::string_view call) { return last_part(call.substr(0, call.find('('))); }

    [[nodiscard]] AstId definition_in(AstId suite, std::string_view name, Syntax kind) const {
        AstId found;
        for (const AstId id : ast_.children(suite)) found = ast_.kind(id) == kind && name_of(id) == name ? id : found;
        return found;
    }

    /// The docstring and the imports at the top.
    [[nodiscard]] std::span<const AstId> opening() const {
        const auto all = ast_.children(ast_.root());
        return {all.begin(), std::ranges::find_if(all, [&](AstId id) {
                    return !docstring_in(ast_, id) && ast_.kind(id) != Syntax::Import &&
                           ast_.kind(id) != Syntax::ImportFrom;
                })};
    }

    Result<> check_module() const {
        if (module_.names && module_.changes.empty()) return {};
        return fail("the module must be lowered, and read again after a rewrite");
    }

    /// The value of a field or a layer. It goes into lines that are indented as a whole.
    static Result<std::string> checked(std::string_view value) {
        if (std::ranges::any_of(value, is_line_end)) return fail("the value must be on one line");
        Symbols unused;
        GRAFT_LET(operand, operand_of(value, true, unused));
        return operand.text;
    }

    void changed(std::string_view name) {
        modified_ = true;
        // An observer may change the list.
        for (const auto& observer : std::vector{observers}) observer(name);
    }

    Function* open(AstId id, AstId owner) {
        Opened& entry = functions_[id];
        if (entry.function) return entry.function.get();
        const auto classify = [this, id, owner](const std::string& path) {
            const bool is_added = owner && added_.contains(concat(name_of(owner), '.', last_part(path)));
            return is_added ? NodeType::call_cell : type_of(module_, path, id, owner);
        };
        const auto observer = [this, name = concat(owner ? name_of(owner) : "", owner ? "." : "", name_of(id))] {
            changed(name);
        };
        entry = {id, owner,
                 std::make_unique<Function>(source_, id, owner && self_parameter(source_, id), classify,
                                            std::make_shared<Namer>(), observer)};
        return entry.function.get();
    }

    Result<const Opened*> opened(const Node& node) const {
        for (const auto& [id, each] : functions_) {
            if (each.function->contains(node)) return &each;
        }
        return fail("the node has been erased, or is not of this module");
    }

    /// With an index, it must be that of a layer, or with `spare` one past the last.
    Result<Container*> container(const Node& node, std::optional<std::size_t> index = {}, std::size_t spare = 0) {
        GRAFT_LET(user, opened(node));
        const std::string& path = (*node.listing)[node.id].path;
        const Meaning* meaning = meaning_of(module_, path, user->id, user->owner);
        if (meaning == nullptr || !meaning->children || meaning->container == Meaning::Container::dictionary ||
            first_part(path) != user->function->self())
            return fail(concat("'", path, "' is no field that holds a known list of layers"));
        const bool is_cells = last_part(meaning->path) == "SequentialCell";
        const std::string field = path.substr(path.find('.') + 1);
        const auto [entry, is_new] = containers_.try_emplace(
            concat(name_of(user->owner), '.', field),
            Container{std::string{name_of(user->owner)}, field, is_cells ? "._insert(" : ".insert("});
        for (const Meaning::Child& child : is_new ? *meaning->children : std::vector<Meaning::Child>{})
            entry->second.layers.emplace_back(child.meaning != nullptr ? last_part(child.meaning->path) : "");
        if (index && *index >= entry->second.layers.size() + spare)
            return fail(concat("'", path, "' has no layer ", *index));
        return &entry->second;
    }

    /// Adds the statement `prefix`, `self.`, `rest` to a class's `__init__`, which is written if there is none.
    /// `note` runs once that can no longer fail, and before any observer.
    Result<> initialise(std::string_view class_name, std::string_view prefix, const std::string& rest,
                        const std::function<void()>& note) {
        GRAFT_TRY(check_module());
        const AstId owner = definition_in(ast_.root(), class_name, Syntax::ClassDef);
        const auto members = owner ? ast_.children(ast_.children(owner).back()) : std::span<const AstId>{};
        if (std::ranges::none_of(members, [&](AstId id) { return ast_.kind(id) == Syntax::FunctionDef; }))
            return fail(concat("there is no class '", class_name, "' with methods"));
        if (const AstId id = definition_in(ast_.children(owner).back(), "__init__", Syntax::FunctionDef)) {
            GRAFT_LET(init, function(concat(class_name, ".__init__")));
            const AstId last = ast_.children(ast_.child(id, 5)).back();
            for (AstId each = ast_.first_in(id); each < id; ++each.index) {
                if (ast_.kind(each) == Syntax::Return && !ast_.child(each, 0) && each != last)
                    return fail(concat(class_name, ".__init__ may return early"), ast_[each].span);
            }
            if (init->self().empty()) return fail(concat(class_name, ".__init__ has no parameter for its object"));
            note();
            GRAFT_TRY(init->append(concat(prefix, init->self(), '.', rest)));
        } else {
            std::string& text = new_inits_[owner];
            if (text.empty()) text = "def __init__(self, *args, **kwargs):\n    super().__init__(*args, **kwargs)";
            text += concat("\n    ", prefix, "self.", rest);
            note();
            changed(concat(class_name, ".__init__"));
        }
        return {};
    }

    Module module_;
    const Source& source_ = module_.source;
    const Ast& ast_ = source_.ast;
    std::map<AstId, Opened> functions_;
    std::map<std::string, Container> containers_;
    std::map<AstId, std::string> new_inits_;
    std::vector<std::string> preamble_;
    std::set<std::string> added_;
    bool modified_ = false;
};

}  // namespace graft::py::edit
