#pragma once

#include <filesystem>
#include <graft/python/resolver/spellings.hpp>
#include <graft/python/resolver/summary.hpp>
#include <unordered_map>
#include <unordered_set>

namespace graft::py {

/// The summaries of all the given files, indexed. It never changes, so threads share it.
class Project {
public:
    /// A file, a package, or a folder with no `__init__.py`.
    struct Module {
        /// Its absolute path, without `.py` or `/__init__.py`.
        std::string_view key;
        const Summary* summary = nullptr;
        bool is_package = true;
        /// As an import would write it.
        std::string dotted_name{};
    };
    struct Class {
        const Module* module = nullptr;
        const Summary::Class* summary = nullptr;

        bool operator==(const Class&) const = default;
    };
    struct ForeignStore {
        const Module* module;
        const Term* object;
    };

    Project(const Spellings& spellings, Summaries summaries) : summaries_(std::move(summaries)) {
        for (const auto& summary : summaries_) index(*summary);
        for (auto& [key, module] : modules_) {
            module.dotted_name = name_in_packages(module);
            const Module* parent = find(parent_of(key));
            if (parent == nullptr || parent->summary == nullptr) top_level_[name_of(module)].push_back(&module);
        }
        const auto has_alias = [&](std::string_view name) { return aliases_.contains(name); };
        for (const Operation& operation : spellings.operations()) {
            if (std::any_of(operation.identifiers.begin(), operation.identifiers.end(), has_alias))
                identifiers_[&operation] = with_aliases(operation.identifiers);
        }
    }
    Project(const Project&) = delete;
    Project& operator=(const Project&) = delete;
    ~Project() = default;

    static std::string_view parent_of(std::string_view key) { return key.substr(0, key.rfind('/')); }
    static std::string_view name_of(const Module& module) { return module.key.substr(module.key.rfind('/') + 1); }

    [[nodiscard]] const Module* find(std::string_view key) const {
        const auto found = modules_.find(key);
        return found == modules_.end() ? nullptr : &found->second;
    }
    [[nodiscard]] const Module* of_file(const std::string& path) const {
        const auto found = files_.find(path);
        return found == files_.end() ? nullptr : found->second;
    }

    /// What `import name` finds from within `importer`: the nearest above it, or else the only one.
    [[nodiscard]] const Module* top_level(std::string_view name, const Module& importer) const {
        const auto candidates = lookup(top_level_, name);
        const Module* nearest = nullptr;
        for (const Module* each : candidates) {
            const bool above = importer.key.starts_with(concat(parent_of(each->key), '/'));
            if (above && (nearest == nullptr || each->key.size() > nearest->key.size())) nearest = each;
        }
        return nearest == nullptr && candidates.size() == 1 && candidates[0]->summary != nullptr ? candidates[0]
                                                                                                 : nearest;
    }

    /// These names, and every name or field that is set to something of one of them.
    [[nodiscard]] std::vector<std::string_view> with_aliases(std::vector<std::string_view> names) const {
        if (names.size() == 1 && !aliases_.contains(names[0])) return names;
        std::unordered_set<std::string_view, Hash> seen{names.begin(), names.end()};
        for (std::size_t next = 0; next < names.size(); ++next) {
            for (const std::string_view alias : lookup(aliases_, names[next])) {
                if (seen.insert(alias).second) names.push_back(alias);
            }
        }
        return names;
    }

    [[nodiscard]] std::span<const std::string_view> identifiers(const Operation& operation) const {
        const auto with_more = lookup(identifiers_, &operation);
        return with_more.empty() ? operation.identifiers : with_more;
    }
    /// The classes that have a base with this last name.
    [[nodiscard]] std::span<const Class> deriving_from(std::string_view name) const { return lookup(derived_, name); }
    [[nodiscard]] std::span<const ForeignStore> foreign_stores(std::string_view attribute) const {
        return lookup(foreign_, attribute);
    }

    /// Whether any file may change the items of an attribute of this name, other than through `self`.
    [[nodiscard]] bool changes_items_of(std::string_view attribute) const {
        return changed_containers_.contains(Symbols::hash(attribute));
    }

private:
    struct Hash {
        using is_transparent = void;
        std::size_t operator()(std::string_view text) const { return Symbols::hash(text); }
        std::size_t operator()(const Operation* operation) const { return std::hash<const void*>{}(operation); }
    };
    template <class Key, class Value>
    using Index = std::unordered_map<Key, std::vector<Value>, Hash>;

    [[nodiscard]] std::string name_in_packages(const Module& module) const {
        const Module* parent = find(parent_of(module.key));
        const bool nested = parent != nullptr && parent != &module && parent->summary != nullptr && parent->is_package;
        return nested ? concat(name_in_packages(*parent), '.', name_of(module)) : std::string{name_of(module)};
    }

    template <class Key, class Value>
    static std::span<const Value> lookup(const Index<Key, Value>& index, std::type_identity_t<Key> key) {
        const auto found = index.find(key);
        return found == index.end() ? std::span<const Value>{} : found->second;
    }

    Module& module_at(std::string_view key) {
        const auto [entry, is_new] = modules_.try_emplace(std::string{key});
        entry->second.key = entry->first;
        if (is_new && parent_of(key) != key) module_at(parent_of(key));
        return entry->second;
    }

    void index(const Summary& summary) {
        std::error_code ignored;
        std::string key = std::filesystem::absolute(summary.path.empty() ? "-" : summary.path, ignored)
                              .lexically_normal()
                              .generic_string();
        const bool is_package = key.ends_with("/__init__.py");
        key.resize(key.size() - (is_package ? 12 : (key.ends_with(".py") ? 3 : 0)));
        // A package hides a file of its name; the file still needs a key of its own.
        Module& module =
            module_at(key).summary == nullptr ? module_at(key) : module_at(concat(key, ".py", files_.size()));
        module.summary = &summary;
        module.is_package = is_package;
        files_[summary.path] = &module;

        for (const Assignment& global : summary.globals) add_alias(global.name, global.term);
        for (const Assignment& store : summary.foreign_stores) {
            // Every question goes through the stores to computed names, and only one with a named object can answer it.
            const bool is_named = store.term.is == Term::Is::reference || store.term.is == Term::Is::call;
            if (is_named || store.name != any_name) foreign_[store.name].push_back({&module, &store.term});
        }
        changed_containers_.insert(summary.changed_containers.begin(), summary.changed_containers.end());
        for (const Summary::Class& each : summary.classes) {
            for (const Assignment& field : each.fields) add_alias(field.name, field.term);
            for (const Term& base : each.bases) derived_[last_part(base.path)].push_back({&module, &each});
        }
    }

    void add_alias(std::string_view name, const Term& term) {
        if (term.parts != nullptr) {
            for (const Assignment& part : term.parts->items) add_alias(name, part.term);
        }
        if (term.is == Term::Is::function || term.is == Term::Is::number) return;
        const std::string_view target = term.is == Term::Is::import ? term.detail : last_part(term.path);
        if (target.empty() || target == name) return;
        std::vector<std::string_view>& aliases = aliases_[target];
        if (aliases.empty() || aliases.back() != name) aliases.push_back(name);
    }

    Summaries summaries_;
    std::unordered_map<std::string, Module, Hash, std::equal_to<>> modules_;
    std::unordered_map<std::string_view, const Module*> files_;
    Index<std::string_view, const Module*> top_level_;
    Index<std::string_view, std::string_view> aliases_;
    Index<std::string_view, Class> derived_;
    Index<std::string_view, ForeignStore> foreign_;
    std::unordered_set<std::uint32_t> changed_containers_;
    Index<const Operation*, std::string_view> identifiers_;
};

}  // namespace graft::py
