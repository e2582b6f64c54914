#pragma once

#include <deque>
#include <graft/python/resolver/names.hpp>
#include <graft/python/resolver/project.hpp>
#include <map>

namespace graft::py {

/// Follows imports, assignments and class hierarchies through a Project. A name is known only if all that sets it
/// agrees.
class StaticNames final : public Names {
    using Module = Project::Module;
    using Class = Project::Class;

public:
    StaticNames(std::shared_ptr<const Spellings> spellings, std::shared_ptr<const Project> project,
                const Module& module)
        : spellings_(std::move(spellings)), project_(std::move(project)), module_(module) {}

    [[nodiscard]] const Spellings& spellings() const override { return *spellings_; }
    const Meaning* global(std::string_view name) override { return global_of(module_, name); }
    const Meaning* module(std::string_view name) override { return import(module_, name); }
    std::span<const std::string_view> identifiers(const Operation& operation) override {
        return project_->identifiers(operation);
    }

    const Meaning* self(std::uint32_t class_offset) override {
        const Summary::Class* summary = module_.summary->class_at(class_offset);
        if (summary == nullptr) return nullptr;
        return remembered(summary, "self",
                          [&] { return make({.is = Meaning::Is::self, .sort = Sort::other}, {&module_, summary}); });
    }

    const Meaning* member(const Meaning& object, std::string_view name) override {
        if (object.is != Meaning::Is::self && object.is != Meaning::Is::named) return nullptr;
        return remembered(&object, name, [&]() -> const Meaning* {
            const Class* subject = static_cast<const Class*>(object.subject);
            if (object.is == Meaning::Is::self) return field(*subject, name);
            if (is_patched(object, name)) return nullptr;
            if (subject == nullptr) return external(concat(object.path, '.', name));
            return subject->summary == nullptr ? member_of(*subject->module, name) : nullptr;
        });
    }

private:
    /// Classes that an object of one class, or of a subclass, can get its fields from.
    struct Family {
        std::vector<Class> classes;
        bool open = false;
    };
    struct Question {
        const void* about;
        std::string_view name;
        bool operator==(const Question&) const = default;
    };
    struct HashQuestion {
        std::size_t operator()(const Question& each) const {
            return std::hash<const void*>{}(each.about) ^ Symbols::hash(each.name);
        }
    };

    /// Asks once. A question that depends on its own answer, or on too many others, gets none.
    template <class Ask>
    const Meaning* remembered(const void* about, std::string_view name, Ask ask) {
        if (const auto known = answers_.find({about, name}); known != answers_.end()) return known->second;
        if (depth_ == 200) return nullptr;
        const Meaning*& answer = answers_[{about, texts_[texts_.intern(name)]}];
        ++depth_;
        answer = ask();
        --depth_;
        return answer;
    }

    const Meaning* make(Meaning meaning) { return &meanings_.emplace_back(std::move(meaning)); }
    const Meaning* make(Meaning meaning, Class subject) {
        meaning.subject = &subjects_.emplace_back(subject);
        return make(std::move(meaning));
    }
    const Meaning* of_sort(Sort sort) { return sort == Sort::unknown ? nullptr : make({.sort = sort}); }
    const Meaning* external(const std::string& path) {
        return remembered(nullptr, path, [&] { return make({.is = Meaning::Is::named, .path = path}); });
    }
    const Meaning* of_module(const Module* module, std::string_view path) {
        if (module == nullptr) return nullptr;
        return remembered(module, ".",
                          [&] { return make({.is = Meaning::Is::named, .path = std::string{path}}, {module}); });
    }
    static const Class* subject_of(const Meaning* meaning) {
        return meaning != nullptr ? static_cast<const Class*>(meaning->subject) : nullptr;
    }

    const Meaning* import(const Module& importer, std::string_view name) {
        const std::size_t dots = std::min(name.find_first_not_of('.'), name.size());
        const Module* module = nullptr;
        std::string_view rest = name.substr(dots);
        if (dots > 0) {
            std::string_view key = importer.key;
            for (std::size_t level = importer.is_package ? 1 : 0; level < dots; ++level) key = Project::parent_of(key);
            module = project_->find(key);
        } else {
            // A framework is known by its table, even when its own files are given.
            if (spellings_->framework_of(name) == nullptr) module = project_->top_level(first_part(name), importer);
            if (module == nullptr) return external(std::string{name});
            rest.remove_prefix(first_part(name).size());
        }
        for (const std::string_view part : split(rest, '.')) {
            if (module != nullptr) module = project_->find(concat(module->key, '/', part));
        }
        return of_module(module, module != nullptr ? dotted_name(*module) : "");
    }

    [[nodiscard]] std::string dotted_name(const Module& module) const {
        const Module* parent = project_->find(Project::parent_of(module.key));
        const bool nested = parent != nullptr && parent != &module && parent->summary != nullptr && parent->is_package;
        return nested ? concat(dotted_name(*parent), '.', Project::name_of(module))
                      : std::string{Project::name_of(module)};
    }

    const Meaning* member_of(const Module& module, std::string_view name) {
        const std::string path = concat(dotted_name(module), '.', name);
        // A user's own operator, with a row in the table, is known by that name.
        if (spellings_->operation(path) != nullptr) return external(path);
        const Module* submodule = project_->find(concat(module.key, '/', name));
        const Meaning* found = module.summary != nullptr && binds(module, name) ? global_of(module, name) : nullptr;
        return found != nullptr ? found : of_module(submodule, path);
    }

    static bool binds(const Module& module, std::string_view name) {
        return !assignments_to(module.summary->globals, name).empty() || !module.summary->star_imports.empty();
    }

    bool is_patched(const Meaning& object, std::string_view name) {
        const auto stores = project_->foreign_stores(name);
        return std::any_of(stores.begin(), stores.end(), [&](const Project::ForeignStore& store) {
            const Meaning* target =
                store.object->is == Term::Is::reference ? resolve(*store.module, store.object->path) : nullptr;
            return target != nullptr && target->path == object.path;
        });
    }

    const Meaning* global_of(const Module& module, std::string_view name) {
        return remembered(&module, name, [&]() -> const Meaning* {
            std::vector<const Meaning*> all;
            std::uint32_t rebindable = UINT32_MAX;
            const auto assignments = assignments_to(module.summary->globals, name);
            for (const Assignment& each : assignments) {
                // `except ImportError: torch = None`: code that uses the name cannot have come that way.
                if (each.term.is != Term::Is::none) all.push_back(evaluate(module, each.term));
                if (each.term.is != Term::Is::import || !each.term.detail.empty())
                    rebindable = std::min(rebindable, each.term.offset);
            }
            for (const Term& star : module.summary->star_imports) {
                if (assignments.empty() || star.offset > rebindable) add_starred(all, import(module, star.path), name);
            }
            return assignments.empty() && all.empty() && is_builtin(name) ? external(concat("builtins.", name))
                                                                          : agreed(all);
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
        if (const Class* given = subject_of(from)) {
            if (given->module->summary != nullptr && !binds(*given->module, name)) return;
            const Meaning* found = member(*from, name);
            if (found == nullptr || !is_under(found->path, "builtins")) all.push_back(found);
        } else {
            const bool tabled = from != nullptr && spellings_->operation(concat(from->path, '.', name)) != nullptr;
            all.push_back(tabled ? member(*from, name) : nullptr);
        }
    }

    const Meaning* agreed(const std::vector<const Meaning*>& all) {
        Sort sort = Sort::unknown;
        bool same = !all.empty();
        for (const Meaning* each : all) {
            if (each != nullptr) sort = sort | each->sort;
            same = same && each != nullptr && each->is != Meaning::Is::unknown && each->is == all[0]->is &&
                   each->path == all[0]->path && each->arguments == all[0]->arguments &&
                   each->subject == all[0]->subject;
        }
        return same ? all[0] : of_sort(sort);
    }

    const Meaning* resolve(const Module& module, std::string_view path) {
        const Meaning* meaning = global_of(module, first_part(path));
        while (meaning != nullptr && path != first_part(path)) {
            path.remove_prefix(first_part(path).size() + 1);
            meaning = member(*meaning, first_part(path));
        }
        return meaning;
    }

    const Meaning* evaluate(const Module& module, const Term& term) {
        switch (term.is) {
            case Term::Is::reference: return resolve(module, term.path);
            case Term::Is::call: return construct(resolve(module, term.path), term.detail);
            case Term::Is::import: {
                const Meaning* from = import(module, term.path);
                return from == nullptr || term.detail.empty() ? from : member(*from, term.detail);
            }
            case Term::Is::definition: {
                const Summary::Class* summary = module.summary->class_at(term.offset);
                return remembered(summary, "class", [&] {
                    return make({.is = Meaning::Is::named,
                                 .sort = Sort::other,
                                 .path = concat(dotted_name(module), '.', summary->name)},
                                {&module, summary});
                });
            }
            default:
                return of_sort(term.sort |
                               (term.detail.empty() ? Sort::unknown : result_sort(resolve(module, term.detail))));
        }
    }

    [[nodiscard]] Sort result_sort(const Meaning* callee) const {
        const SpellingId function =
            callee != nullptr ? spellings_->find(Spelling::Form::function, callee->path) : SpellingId{};
        return function ? (*spellings_)[function].operation->result : Sort::unknown;
    }

    const Meaning* construct(const Meaning* callee, std::string_view arguments) {
        if (callee == nullptr || callee->is != Meaning::Is::named) return nullptr;
        const SpellingId layer = spellings_->find(Spelling::Form::layer, callee->path);
        if (!layer && callee->subject == nullptr) return of_sort(result_sort(callee));
        Meaning instance{Meaning::Is::instance, layer ? Sort::other : Sort::unknown, callee->path, {}, callee->subject};
        for (const std::string_view line : split(arguments, '\n')) {
            instance.arguments.push_back(
                {std::string{line.substr(0, line.find('='))}, std::string{line.substr(line.find('=') + 1)}});
        }
        // `for m in net.modules(): m.inplace = True` changes what a layer does.
        for (const Signature::Entry& setting :
             layer ? (*spellings_)[layer].constructor.entries : std::vector<Signature::Entry>{}) {
            if (!project_->foreign_stores(setting.name).empty()) return of_sort(Sort::other);
        }
        return make(std::move(instance));
    }

    const Meaning* field(const Class& owner, std::string_view name) {
        const Family& family = family_of(owner);
        std::vector<const Meaning*> all;
        for (const Class& each : family.classes) {
            for (const Assignment& store : assignments_to(each.summary->fields, name))
                all.push_back(evaluate(*each.module, store.term));
        }
        // A private name is another field in each class, and a function found on the class gets bound.
        const bool is_function =
            !all.empty() && all[0] != nullptr && all[0]->is == Meaning::Is::named && all[0]->subject != nullptr;
        if (family.open || is_function || name.starts_with("__") || !project_->foreign_stores(name).empty())
            all.push_back(nullptr);
        return agreed(all);
    }

    const Family& family_of(const Class& owner) {
        const auto [entry, is_new] = families_.try_emplace(owner.summary);
        Family& family = entry->second;
        if (!is_new) return family;
        std::unordered_set<const Summary::Class*> seen;
        const auto add = [&](const Class& each) {
            if (seen.insert(each.summary).second) family.classes.push_back(each);
        };
        add(owner);
        for (std::size_t next = 0; next < family.classes.size(); ++next) {
            const Class base = family.classes[next];
            for (const std::string_view name : project_->with_aliases({base.summary->name})) {
                for (const Class& each : project_->deriving_from(name)) {
                    if (may_derive(each, base, name)) add(each);
                }
            }
        }
        for (std::size_t next = 0; next < family.classes.size(); ++next) {
            const Class each = family.classes[next];
            family.open |= each.summary->open;
            for (const Term& term : each.summary->bases) {
                const Meaning* base = evaluate(*each.module, term);
                const Class* given = subject_of(base);
                given != nullptr && given->summary != nullptr ? add(*given)
                                                              : (void)(family.open |= !is_plain_base(base));
            }
        }
        return family;
    }

    bool may_derive(const Class& derived, const Class& base, std::string_view name) {
        return std::any_of(derived.summary->bases.begin(), derived.summary->bases.end(), [&](const Term& term) {
            if (last_part(term.path) != name) return false;
            const Meaning* meaning = evaluate(*derived.module, term);
            return subject_of(meaning) != nullptr ? *subject_of(meaning) == base : !is_plain_base(meaning);
        });
    }

    /// A class outside the given files that is known to leave its subclasses' fields alone.
    [[nodiscard]] bool is_plain_base(const Meaning* base) const {
        if (base == nullptr || base->is != Meaning::Is::named || base->subject != nullptr) return false;
        const std::string_view package = first_part(base->path);
        return spellings_->framework_of(package) != nullptr || package == "builtins" || package == "abc" ||
               package == "typing";
    }

    std::shared_ptr<const Spellings> spellings_;
    std::shared_ptr<const Project> project_;
    const Module& module_;
    Symbols texts_;
    std::deque<Meaning> meanings_;
    std::deque<Class> subjects_;
    std::unordered_map<Question, const Meaning*, HashQuestion> answers_;
    std::map<const Summary::Class*, Family> families_;
    int depth_ = 0;
};

}  // namespace graft::py
