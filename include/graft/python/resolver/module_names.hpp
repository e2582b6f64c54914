#pragma once

#include <graft/python/resolver/meanings.hpp>

namespace graft::py {

/// The part of StaticNames that follows imports and globals through a Project.
class ModuleNames : public Names {
public:
    [[nodiscard]] const Spellings& spellings() const final { return *spellings_; }
    const Meaning* global(std::string_view name) final { return global_of(module_, name); }
    const Meaning* module(std::string_view name) final { return import(module_, name); }
    std::span<const std::string_view> identifiers(const Operation& operation) final {
        return project_->identifiers(operation);
    }

    bool imports(std::string_view package) final {
        const auto& all = module_.summary->imported;
        return std::any_of(all.begin(), all.end(), [&](Identifier each) { return is_under(each.text(), package); });
    }

protected:
    using Module = Project::Module;
    using Class = Project::Class;

    ModuleNames(std::shared_ptr<const Spellings> spellings, std::shared_ptr<const Project> project,
                const Module& module)
        : spellings_(std::move(spellings)), project_(std::move(project)), module_(module) {}

    /// A term that stands in a class, or with no class at the top of a module.
    virtual const Meaning* evaluate(const Class& where, const Term& term) = 0;

    const Meaning* import(const Module& importer, std::string_view name) {
        const std::size_t dots = std::min(name.find_first_not_of('.'), name.size());
        const Module* module = nullptr;
        std::string_view rest = name.substr(dots);
        if (dots > 0) {
            module = &importer;
            for (std::size_t level = importer.is_package ? 1 : 0; level < dots && module != nullptr; ++level)
                module = module->parent;
        } else {
            // A framework is known by its table, even when its own files are given.
            if (spellings_->framework_of(name) == nullptr) module = project_->top_level(first_part(name), importer);
            if (module == nullptr) return meanings_.external(name);
            rest.remove_prefix(first_part(name).size());
        }
        while (module != nullptr && !rest.empty()) {
            const std::string_view part = first_part(rest);
            if (!part.empty()) module = project_->child(*module, part);
            rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        }
        return of_module(module);
    }

    const Meaning* resolve(const Module& module, std::string_view path) {
        const Meaning* meaning = global_of(module, first_part(path));
        while (meaning != nullptr && path != first_part(path)) {
            path.remove_prefix(first_part(path).size() + 1);
            meaning = member(*meaning, first_part(path));
        }
        return meaning;
    }

    const Meaning* member_of(const Module& module, std::string_view name) {
        // A user's own operator, with a row in the table, is known by that name.
        if (spellings_->has_identifier(name)) {
            const std::string path = concat(module.dotted_name, '.', name);
            if (spellings_->operation(path) != nullptr) return meanings_.external(path);
        }
        const Meaning* submodule = of_module(project_->child(module, name));
        if (module.summary == nullptr || !binds(module, name)) return submodule;
        const auto imports_itself = [&](const Assignment& each) {
            return each.term.is == Term::Is::import && each.term.detail == name &&
                   import(module, each.term.path) == of_module(&module);
        };
        const auto assignments = assignments_to(module.summary->globals, name);
        const bool is_submodule =
            submodule != nullptr && std::all_of(assignments.begin(), assignments.end(), imports_itself);
        return is_submodule ? submodule : global_of(module, name);
    }

    /// Whether a given file sets this attribute of something named.
    bool is_patched(const Meaning& object, Identifier name) {
        const auto [stores, is_new] = stores_into_.try_emplace(&object);
        if (is_new) stores->second = project_->stores_into(last_part(object.path));
        return std::any_of(stores->second.begin(), stores->second.end(), [&](const Project::ForeignStore& each) {
            const Meaning* target = each.store->term.is == Term::Is::reference ? target_of(each, name) : nullptr;
            return target != nullptr && target->is == Meaning::Is::named && target->path == object.path;
        });
    }

    /// For a layer that a global or a field holds. A container, or a user's own network, stays what it is.
    [[nodiscard]] bool may_be_hooked(const Meaning& held, Identifier name) const {
        return held.is == Meaning::Is::instance && !held.definition && held.container == Meaning::Container::none &&
               project_->may_hook(name);
    }

    /// What the path of a store's object means, if the store may set this attribute.
    const Meaning* target_of(const Project::ForeignStore& each, Identifier attribute) {
        const bool may_set = each.store->name == attribute || each.store->name.text() == any_name;
        return may_set ? resolve(*each.module, each.store->term.path) : nullptr;
    }

    std::shared_ptr<const Spellings> spellings_;
    std::shared_ptr<const Project> project_;
    const Module& module_;
    Meanings meanings_;

private:
    const Meaning* of_module(const Module* module) {
        if (module == nullptr) return nullptr;
        return meanings_.remembered(module, ".", [&] {
            return meanings_.make({.is = Meaning::Is::named, .path = module->dotted_name}, {module});
        });
    }

    static bool binds(const Module& module, std::string_view name) {
        return !assignments_to(module.summary->globals, name).empty() || !module.summary->star_imports.empty();
    }

    const Meaning* global_of(const Module& module, std::string_view name) {
        return meanings_.remembered(&module, name, [&]() -> const Meaning* {
            if (module.summary->open) return nullptr;
            std::vector<const Meaning*> all;
            std::uint32_t rebindable = UINT32_MAX;
            bool may_be_none = false;
            const auto assignments = assignments_to(module.summary->globals, name);
            for (const Assignment& each : assignments) {
                // `except ImportError: torch = None`: code that uses the name cannot have come that way.
                each.term.is == Term::Is::none ? (void)(may_be_none = true)
                                               : all.push_back(evaluate({&module}, each.term));
                if (each.term.is != Term::Is::import || !each.term.detail.empty())
                    rebindable = std::min(rebindable, each.term.offset);
            }
            for (const Term& star : module.summary->star_imports) {
                if (assignments.empty() || star.offset > rebindable) add_starred(all, import(module, star.path), name);
            }
            if (assignments.empty() && all.empty() && is_builtin(name))
                all = {meanings_.external(concat("builtins.", name))};
            const Meaning* found = meanings_.without_children(meanings_.agreed(all));
            const Meaning* home = of_module(&module);
            if (found == nullptr || home == nullptr) return nullptr;
            const bool changes = is_patched(*home, name) || (may_be_none && !found->literal.empty()) ||
                                 (found->is != Meaning::Is::named && project_->sets(name)) ||
                                 may_be_hooked(*found, name);
            return changes ? meanings_.of_sort(found->sort) : found;
        });
    }

    /// The ones that a model's code calls or derives from.
    static bool is_builtin(std::string_view name) {
        constexpr auto known = std::to_array<std::string_view>(
            {"abs",        "bool",  "dict", "enumerate", "float", "getattr", "hasattr", "int",
             "isinstance", "len",   "list", "max",       "min",   "object",  "pow",     "print",
             "range",      "round", "set",  "str",       "sum",   "super",   "tuple",   "zip"});
        return std::binary_search(known.begin(), known.end(), name);
    }

    void add_starred(std::vector<const Meaning*>& all, const Meaning* from, std::string_view name) {
        if (const Class* given = Meanings::subject_of(from)) {
            if (given->module->summary != nullptr && !binds(*given->module, name)) return;
            const Meaning* found = member(*from, name);
            if (found == nullptr || !is_under(found->path, "builtins")) all.push_back(found);
        } else {
            const bool tabled = from != nullptr && spellings_->operation(concat(from->path, '.', name)) != nullptr;
            all.push_back(tabled ? member(*from, name) : nullptr);
        }
    }

    std::unordered_map<const Meaning*, std::vector<Project::ForeignStore>> stores_into_;
};

}  // namespace graft::py
