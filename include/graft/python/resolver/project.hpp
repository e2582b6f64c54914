#pragma once

#include <graft/python/resolver/module_tree.hpp>
#include <graft/python/resolver/spellings.hpp>

namespace graft::py {

/// The summaries of all the given files, indexed. It never changes, so threads share it.
/// A list that it gives may have more than was asked for, and never has less.
class Project : public ModuleTree {
public:
    struct Class {
        const Module* module = nullptr;
        const Summary::Class* summary = nullptr;

        bool operator==(const Class&) const = default;
    };
    struct ForeignStore {
        const Module* module;
        const Assignment* store;
    };

    Project(const Spellings& spellings, Summaries summaries) : ModuleTree(std::move(summaries)) {
        for (const Module& module : modules()) {
            if (module.summary != nullptr) index(module);
        }
        renamings_.close();
        holders_.close();
        derived_.close();
        patches_.close();
        const auto has_alias = [&](Identifier name) { return !renamings_[name].empty() || !holders_[name].empty(); };
        for (const Operation& operation : spellings.operations()) {
            if (std::none_of(operation.identifiers.begin(), operation.identifiers.end(), has_alias)) continue;
            const std::vector<Identifier> all =
                closure({operation.identifiers.begin(), operation.identifiers.end()}, {&renamings_, &holders_});
            for (std::size_t index = 0; all.size() > operation.identifiers.size() && index < all.size(); ++index)
                identifiers_[&operation].push_back(all[index].text());
        }
    }

    /// This name, and every name or field that is set to the same thing by way of it.
    [[nodiscard]] std::vector<Identifier> with_renamings(Identifier name) const {
        return closure({name}, {&renamings_});
    }

    /// Its own, their renamings, and the names and fields that hold what is made from any of these.
    [[nodiscard]] std::span<const std::string_view> identifiers(const Operation& operation) const {
        const auto found = identifiers_.find(&operation);
        return found == identifiers_.end() ? operation.identifiers : found->second;
    }
    /// The classes that have a base with this last name.
    [[nodiscard]] std::span<const Class> deriving_from(Identifier name) const { return derived_[name]; }
    /// The stores to attributes of what has this last name, or a renaming of it, or of what calling that gives.
    [[nodiscard]] std::vector<ForeignStore> stores_into(Identifier object) const {
        std::vector<ForeignStore> stores;
        for (const Identifier name : with_renamings(object))
            stores.insert(stores.end(), patches_[name].begin(), patches_[name].end());
        return stores;
    }

    /// Whether any file may set an attribute of this name, other than through `self`.
    [[nodiscard]] bool sets(Identifier attribute) const { return attributes_[key_of(attribute.hash())].is_set; }
    /// The same for changing its items.
    [[nodiscard]] bool changes_items_of(Identifier attribute) const {
        return attributes_[key_of(attribute.hash())].items_change;
    }
    /// Whether a file that hooks or patches some layer has this name or a renaming of it, and so may mean its layer.
    [[nodiscard]] bool may_hook(Identifier name) const {
        const std::vector<Identifier> names = with_renamings(name);
        return std::any_of(names.begin(), names.end(),
                           [&](Identifier each) { return attributes_[key_of(each.hash())].is_near_hook; });
    }

private:
    struct Fate {
        bool is_set = false;
        bool items_change = false;
        bool is_near_hook = false;
    };

    static std::vector<Identifier> closure(std::vector<Identifier> names,
                                           std::initializer_list<const Index<Identifier>*> steps) {
        FlatMap<HashKey, bool> followed;
        FlatMap<HashKey, Identifier> listed;
        for (std::size_t next = 0; next < names.size(); ++next) {
            const Identifier name = names[next];
            const auto leads_on = [&](const Index<Identifier>* step) { return !(*step)[name].empty(); };
            if (std::none_of(steps.begin(), steps.end(), leads_on) ||
                std::exchange(followed.at(key_of(name.hash())), true))
                continue;
            for (const Index<Identifier>* step : steps) {
                for (const Identifier alias : (*step)[name]) {
                    if (std::exchange(listed.at(key_of(alias.hash())), alias) != alias) names.push_back(alias);
                }
            }
        }
        return names;
    }

    void index(const Module& module) {
        const Summary& summary = *module.summary;
        for (const Summary::Alias& alias : summary.aliases)
            (alias.renames ? renamings_ : holders_).add(alias.target, alias.name);
        for (const Assignment& store : summary.foreign_stores) {
            attributes_.at(key_of(store.name.hash())).is_set = true;
            if (store.term.is == Term::Is::reference || store.term.is == Term::Is::call)
                patches_.add(Symbols::hash(summary.last_name(store.term)), {&module, &store});
        }
        for (const std::uint32_t hash : summary.changed_containers) attributes_.at(key_of(hash)).items_change = true;
        for (const Summary::Class& each : summary.classes) {
            for (const Term& base : each.bases) derived_.add(Symbols::hash(last_part(base.path)), {&module, &each});
        }
        if (!summary.alters_layers) return;
        for (const std::uint32_t hash : summary.outline.hashes) {
            // It may be that of a field of `self`.
            for (const std::uint32_t each : {hash, ~hash}) attributes_.at(key_of(each)).is_near_hook = true;
        }
    }

    Index<Identifier> renamings_;
    Index<Identifier> holders_;
    Index<Class> derived_;
    Index<ForeignStore> patches_;
    FlatMap<HashKey, Fate> attributes_;
    std::unordered_map<const Operation*, std::vector<std::string_view>> identifiers_;
};

}  // namespace graft::py
