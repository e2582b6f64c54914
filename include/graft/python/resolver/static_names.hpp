#pragma once

#include <graft/python/resolver/class_names.hpp>

namespace graft::py {

/// Says what the objects in a module's names and fields are. One is known only if all that sets it agrees.
class StaticNames final : public ClassNames {
public:
    StaticNames(std::shared_ptr<const Spellings> spellings, std::shared_ptr<const Project> project,
                const Module& module)
        : ClassNames(std::move(spellings), std::move(project), module) {}

    const Meaning* self(std::uint32_t class_offset) override {
        const Summary::Class* summary = module_.summary->class_at(class_offset);
        if (summary == nullptr) return nullptr;
        return meanings_.remembered(summary, "self", [&] {
            return meanings_.make({.is = Meaning::Is::self, .sort = Sort::other}, {&module_, summary});
        });
    }

    const Meaning* member(const Meaning& object, std::string_view name) override {
        if (object.is == Meaning::Is::unknown) return nullptr;
        return meanings_.remembered(&object, name, [&]() -> const Meaning* {
            if (object.container != Meaning::Container::none)
                return project_->sets(name) ? nullptr : child_named(object, name);
            if (object.is != Meaning::Is::named)
                return class_of(&object) != nullptr ? field(*class_of(&object), name) : nullptr;
            if (is_patched(object, name)) return nullptr;
            if (const Class* subject = Meanings::subject_of(&object))
                return subject->summary == nullptr ? member_of(*subject->module, name) : nullptr;
            return object.definition ? nullptr : meanings_.external(concat(object.path, '.', name));
        });
    }

    const Meaning* result(const Meaning& callee, std::span<const Meaning::Argument> arguments,
                          std::uint32_t offset) override {
        const Meaning* made = call(&callee, {arguments.begin(), arguments.end()}, {&module_}, {.offset = offset});
        // What a function does with its own container is not followed.
        return made != nullptr && made->is == Meaning::Is::instance ? meanings_.without_children(made) : nullptr;
    }

    bool patches_tensors(std::string_view method) override {
        const auto frameworks = spellings_->frameworks();
        return std::any_of(frameworks.begin(), frameworks.end(),
                           [&](const Framework& each) { return is_patched(*meanings_.external(each.tensor), method); });
    }

private:
    using Arguments = std::vector<Meaning::Argument>;

    const Meaning* evaluate(const Class& where, const Term& term) override {
        const Module& module = *where.module;
        switch (term.is) {
            case Term::Is::number: return meanings_.make({.sort = Sort::number, .literal = std::string{term.path}});
            case Term::Is::reference: return meanings_.without_children(resolve(module, term.path));
            case Term::Is::call: return call(resolve(module, term.path), arguments_of(term), where, term);
            case Term::Is::method_call: return where.summary != nullptr ? method_result(where, term.path) : nullptr;
            case Term::Is::import: {
                const Meaning* from = import(module, term.path);
                return from == nullptr || term.detail.empty() ? from : member(*from, term.detail);
            }
            case Term::Is::definition:
            case Term::Is::function: return meanings_.remembered(&term, "def", [&] { return define(where, term); });
            default:
                return meanings_.of_sort(
                    term.sort | (term.detail.empty() ? Sort::unknown : result_sort(resolve(module, term.detail))));
        }
    }

    const Meaning* define(const Class& where, const Term& term) {
        const Summary& file = *where.module->summary;
        const Summary::Class* summary = term.is == Term::Is::definition ? file.class_at(term.offset) : nullptr;
        Meaning meaning{
            .is = Meaning::Is::named,
            .sort = Sort::other,
            .path = concat(where.module->dotted_name, '.', summary != nullptr ? summary->name.text() : term.path),
            .definition = Meaning::Site{file.path, term.offset}};
        if (summary != nullptr) return meanings_.make(std::move(meaning), {where.module, summary});
        // A function found on a class gets bound, and one in a file named like a framework is not the framework's.
        if (where.summary != nullptr || spellings_->framework_of(meaning.path) != nullptr) return nullptr;
        const Meaning* function = meanings_.make(std::move(meaning));
        functions_[function] = {where, &term};
        return function;
    }

    const Meaning* field(const Class& owner, std::string_view name) {
        const Family& family = family_of(owner);
        std::vector<const Meaning*> all;
        for (const Store& store : stores_to(family, name)) all.push_back(evaluate(store.owner, *store.term));
        const Meaning* found = meanings_.agreed(all);
        if (found == nullptr) return nullptr;
        const bool may_be_bound = found->is == Meaning::Is::named && found->definition;
        if (!is_settled(family, name) || may_be_bound || may_be_hooked(*found, name) ||
            (family.has_settings && !found->literal.empty()))
            return meanings_.of_sort(may_be_bound ? Sort::unknown : found->sort);
        const auto lets_it_escape = [&](const Class& each) {
            const auto& escaping = each.summary->escaping;
            return std::find(escaping.begin(), escaping.end(), Symbols::hash(name)) != escaping.end();
        };
        const bool may_change =
            found->children && (project_->changes_items_of(name) || project_->may_hook(name) ||
                                std::any_of(family.classes.begin(), family.classes.end(), lets_it_escape));
        return may_change ? meanings_.without_children(found) : found;
    }

    /// Whether only the family's own stores set a field. A private name is another field in each class.
    [[nodiscard]] bool is_settled(const Family& family, std::string_view name) const {
        return !family.open && !name.starts_with("__") && name != "training" && !project_->sets(name);
    }

    static Arguments arguments_of(const Term& call) {
        Arguments arguments;
        arguments.reserve(static_cast<std::size_t>(std::count(call.detail.begin(), call.detail.end(), '\n')));
        for (std::string_view rest = call.detail; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
            const std::string_view line = rest.substr(0, rest.find('\n'));
            arguments.push_back(
                {std::string{line.substr(0, line.find('='))}, std::string{line.substr(line.find('=') + 1)}});
        }
        return arguments;
    }

    [[nodiscard]] Sort result_sort(const Meaning* callee) const {
        const SpellingId function =
            callee != nullptr ? spellings_->find(Spelling::Form::function, callee->path) : SpellingId{};
        return function ? (*spellings_)[function].operation->result : Sort::unknown;
    }

    const Meaning* method_result(const Class& owner, std::string_view name) {
        const Family& family = family_of(owner);
        if (!is_settled(family, name)) return nullptr;
        std::vector<const Meaning*> all;
        for (const Store& store : stores_to(family, name)) all.push_back(factory_result(store));
        return meanings_.agreed(all);
    }

    const Meaning* factory_result(const Store& function) {
        if (function.term->is != Term::Is::function || function.term->parts == nullptr) return nullptr;
        return meanings_.remembered(function.term, "()", [&] {
            std::vector<const Meaning*> all;
            for (const Assignment& each : function.term->parts->items)
                all.push_back(evaluate(function.owner, each.term));
            return meanings_.without_construction(meanings_.agreed(all));
        });
    }

    const Meaning* call(const Meaning* callee, Arguments arguments, const Class& where, const Term& term) {
        if (callee == nullptr || callee->is != Meaning::Is::named) return nullptr;
        if (const auto found = functions_.find(callee); found != functions_.end()) return factory_result(found->second);
        const SpellingId layer = spellings_->find(Spelling::Form::layer, callee->path);
        if (!layer && class_of(callee) == nullptr && layers_with(*spellings_, callee->path) == nullptr)
            return meanings_.of_sort(result_sort(callee));
        if (is_altered(*callee, layer, *where.module)) return meanings_.of_sort(Sort::other);

        Meaning instance{.is = Meaning::Is::instance,
                         .sort = class_of(callee) == nullptr || layer ? Sort::other : Sort::unknown,
                         .path = callee->path,
                         .arguments = std::move(arguments),
                         .subject = callee->subject,
                         .definition = callee->definition,
                         .construction = Meaning::Site{where.module->summary->path, term.offset},
                         .container = container_of(*spellings_, callee->path)};
        bool holds_arguments = true;
        if (class_of(callee) != nullptr) {
            const Lineage lineage = with_bases({*class_of(callee)});
            if (!stores_to(lineage, std::string_view{"__new__"}).empty()) return nullptr;
            describe(instance, lineage);
            // Any other method of a container's subclass may change what it holds.
            holds_arguments = std::all_of(lineage.classes.begin(), lineage.classes.end(),
                                          [](const Class& each) { return each.summary->fields.empty(); });
        }
        if (instance.container != Meaning::Container::none && holds_arguments) fill(instance, where, term);
        return meanings_.make(std::move(instance));
    }

    /// Whether a layer may not do what its class and its arguments say.
    bool is_altered(const Meaning& type, SpellingId layer, const Module& home) {
        for (const std::string_view method : {"forward", "construct", "__call__", "__init__"}) {
            if (is_patched(type, method)) return true;
        }
        if (!layer) return false;
        // `for m in net.modules(): m.inplace = True`
        const auto is_set = [&](const Signature::Entry& each) { return project_->sets(each.name); };
        const auto& settings = (*spellings_)[layer].constructor.entries;
        return home.summary->alters_layers || project_->may_hook(last_part(type.path)) ||
               std::any_of(settings.begin(), settings.end(), is_set);
    }

    /// Finds whether an instance of a user's class is a network or a container.
    void describe(Meaning& instance, const Lineage& lineage) {
        const auto is_root = [&](const Meaning* base) { return is_network_base(*spellings_, base->path); };
        const Meaning* base = nullptr;
        for (const Meaning* each : lineage.outside) {
            const bool is_layer = each != nullptr && layers_with(*spellings_, each->path) != nullptr;
            if (!is_layer && !is_plain_base(each)) return;
            if (!is_layer) continue;
            if (base != nullptr && !is_root(base) && !is_root(each) && base != each) return;
            if (base == nullptr || is_root(base)) base = each;
        }
        if (base == nullptr || !stores_to(lineage, std::string_view{"__call__"}).empty()) return;
        instance.sort = Sort::other;
        const std::string_view entry = layers_with(*spellings_, base->path)->entry;
        if (stores_to(lineage, entry).empty()) {
            instance.container = container_of(*spellings_, base->path);
        } else if (is_root(base) || lineage.classes.size() == 1 || lineage.outside.size() == 1) {
            instance.entry = overriding(lineage, entry);
        }
    }

    void fill(Meaning& container, const Class& where, const Term& call) {
        if (container.arguments.empty()) container.children.emplace();
        if (call.parts == nullptr || (!call.parts->displayed && container.container != Meaning::Container::sequence))
            return;
        std::vector<Meaning::Child> children;
        for (const Assignment& item : call.parts->items) {
            const std::string_view key = item.name.text();
            const bool keyed = !key.empty();
            const auto repeats = [&](const Meaning::Child& each) { return each.name == key; };
            if (keyed ? container.container == Meaning::Container::list ||
                            std::any_of(children.begin(), children.end(), repeats)
                      : container.container == Meaning::Container::dictionary)
                return;
            children.push_back({keyed ? std::string{key} : concat(children.size()), evaluate(where, item.term)});
        }
        // A lone argument that is not known to be a layer may be a collection of them.
        const Meaning* lone = children.size() == 1 && !call.parts->displayed ? children[0].meaning : &container;
        if (lone != nullptr && lone->is == Meaning::Is::instance && lone->sort == Sort::other)
            container.children = std::move(children);
    }

    std::unordered_map<const Meaning*, Store> functions_;
};

}  // namespace graft::py
