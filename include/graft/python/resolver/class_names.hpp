#pragma once

#include <graft/python/resolver/layers.hpp>
#include <graft/python/resolver/module_names.hpp>
#include <map>

namespace graft::py {

/// The part of StaticNames that follows class hierarchies.
class ClassNames : public ModuleNames {
protected:
    using ModuleNames::ModuleNames;

    /// Beyond this many relatives a class's fields are unknown, which keeps the time linear in the classes.
    static constexpr std::size_t max_relatives = 512;

    using Seen = FlatMap<const Summary::Class*, bool>;
    struct Lineage {
        /// In the given files.
        std::vector<Class> classes;
        /// Bases outside them; null for one that is not known.
        std::vector<const Meaning*> outside;
    };
    /// Classes that an object of one class, or of a subclass, can get its fields from.
    struct Family : Lineage {
        /// Any field may be set by code that cannot be seen.
        bool open = true;
        /// A base outside the given files has settings of its own.
        bool has_settings = false;
    };
    struct Store {
        Class owner;
        const Term* term;
    };

    static std::vector<Store> stores_to(const Lineage& lineage, Identifier name) {
        std::vector<Store> stores;
        for (const Class& each : lineage.classes) {
            for (const Assignment& store : assignments_to(each.summary->fields, name))
                stores.push_back({each, &store.term});
        }
        return stores;
    }

    /// These classes, and then all their bases.
    Lineage with_bases(std::vector<Class> classes) {
        Lineage lineage{std::move(classes), {}};
        Seen seen;
        for (const Class& each : lineage.classes) seen.at(each.summary) = true;
        for (std::size_t next = 0; next < lineage.classes.size(); ++next) {
            if (lineage.classes.size() > max_relatives) {
                lineage.outside.push_back(nullptr);
                break;
            }
            const Class each = lineage.classes[next];
            for (const Term& term : each.summary->bases) {
                const Meaning* base = evaluate({each.module}, term);
                if (base == nullptr || base->is != Meaning::Is::named) {
                    lineage.outside.push_back(nullptr);
                } else if (const Class* given = class_of(base); given == nullptr) {
                    lineage.outside.push_back(base);
                } else if (!std::exchange(seen.at(given->summary), true)) {
                    lineage.classes.push_back(*given);
                }
            }
        }
        return lineage;
    }

    const Family& family_of(const Class& owner) {
        const auto [entry, is_new] = families_.try_emplace(owner.summary);
        if (!is_new || owner.summary->open) return entry->second;
        Family family{with_bases(with_subclasses(owner)), false};
        if (family.classes.size() > max_relatives) family.classes = std::vector{owner};
        for (const Class& each : family.classes) family.open |= each.summary->open || is_set_by_name(each);
        for (const Meaning* base : family.outside) {
            const bool is_tabled = base != nullptr && spellings_->find(Spelling::Form::layer, base->path);
            family.has_settings |= is_tabled;
            family.open |= !is_tabled && !is_plain_base(base);
        }
        return entry->second = std::move(family);
    }

    /// The one definition of a method that overrides all the others in a lineage, if there is such.
    std::optional<Meaning::Site> overriding(const Lineage& lineage, std::string_view name) {
        const std::vector<Store> all = stores_to(lineage, name);
        for (const Store& each : all) {
            const bool is_alone = assignments_to(each.owner.summary->fields, name).size() == 1;
            if (each.term->is == Term::Is::function && is_alone &&
                stores_to(with_bases({each.owner}), name).size() == all.size())
                return Meaning::Site{each.owner.module->summary->path, each.term->offset};
        }
        return {};
    }

    static const Class* class_of(const Meaning* meaning) {
        const Class* subject = Meanings::subject_of(meaning);
        return subject != nullptr && subject->summary != nullptr ? subject : nullptr;
    }

    /// A class outside the given files that is known to leave its subclasses' fields alone.
    [[nodiscard]] bool is_plain_base(const Meaning* base) const {
        if (base == nullptr || base->subject != nullptr) return false;
        const std::string_view package = first_part(base->path);
        return is_network_base(*spellings_, base->path) ||
               container_of(*spellings_, base->path) != Meaning::Container::none || package == "builtins" ||
               package == "abc" || package == "typing";
    }

private:
    std::vector<Class> with_subclasses(const Class& owner) {
        std::vector<Class> classes{owner};
        Seen seen;
        for (std::size_t next = 0; next < classes.size(); ++next) {
            const Class base = classes[next];
            for (const Identifier name : project_->with_renamings(base.summary->name)) {
                for (const Class& each : project_->deriving_from(name)) {
                    if (each != owner && may_derive(each, base, name.text()) &&
                        !std::exchange(seen.at(each.summary), true))
                        classes.push_back(each);
                    if (classes.size() > max_relatives) return classes;
                }
            }
        }
        return classes;
    }

    bool may_derive(const Class& derived, const Class& base, std::string_view name) {
        return std::any_of(derived.summary->bases.begin(), derived.summary->bases.end(), [&](const Term& term) {
            if (last_part(term.path) != name) return false;
            const Meaning* meaning = evaluate({derived.module}, term);
            if (class_of(meaning) != nullptr) return *class_of(meaning) == base;
            return meaning == nullptr || spellings_->framework_of(meaning->path) == nullptr;
        });
    }

    /// Whether a file sets attributes with computed names on this class, or on something that it makes from it.
    bool is_set_by_name(const Class& owner) {
        const std::vector<Project::ForeignStore> stores = project_->stores_into(owner.summary->name);
        return std::any_of(stores.begin(), stores.end(), [&](const Project::ForeignStore& each) {
            const Class* target = class_of(target_of(each, any_name));
            return target != nullptr && *target == owner;
        });
    }

    std::map<const Summary::Class*, Family> families_;
};

}  // namespace graft::py
