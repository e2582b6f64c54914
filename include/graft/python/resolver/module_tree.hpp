#pragma once

#include <deque>
#include <filesystem>
#include <graft/python/resolver/summary.hpp>
#include <graft/support/text.hpp>
#include <unordered_map>

namespace graft::py {

/// The given files, in the folders that they lie in.
class ModuleTree {
public:
    /// A file, a package, or a folder with no `__init__.py`.
    struct Module {
        /// Without `.py`.
        Identifier name{};
        /// The root folder has none.
        const Module* parent = nullptr;
        const Summary* summary = nullptr;
        bool is_package = true;
        /// As an import would write it.
        std::string dotted_name{};
    };

    explicit ModuleTree(Summaries summaries) : summaries_(std::move(summaries)) {
        std::error_code ignored;
        working_path_ = std::filesystem::current_path(ignored).generic_string();
        Module& working_folder = descend(modules_.emplace_back(), working_path_);
        for (const auto& summary : summaries_) {
            Module& module = place(summary->path.starts_with('/') ? modules_.front() : working_folder, summary->path);
            module.summary = summary.get();
            files_[summary->path] = &module;
        }
        // A folder comes before what is in it.
        for (Module& module : modules_) {
            const bool is_top = module.parent == nullptr || module.parent->summary == nullptr;
            module.dotted_name = is_top || !module.parent->is_package
                                     ? std::string{module.name.text()}
                                     : concat(module.parent->dotted_name, '.', module.name.text());
            if (is_top) top_level_.add(module.name.hash(), &module);
        }
        top_level_.close();
    }
    ModuleTree(const ModuleTree&) = delete;
    ModuleTree& operator=(const ModuleTree&) = delete;
    ~ModuleTree() = default;

    [[nodiscard]] const std::deque<Module>& modules() const { return modules_; }

    [[nodiscard]] const Module* child(const Module& folder, Identifier name) const {
        const auto found = children_.find({&folder, name});
        return found == children_.end() ? nullptr : found->second;
    }
    [[nodiscard]] const Module* of_file(const std::string& path) const {
        const auto found = files_.find(path);
        return found == files_.end() ? nullptr : found->second;
    }

    /// What `import name` finds from within `importer`: the nearest above it, or else the only one.
    [[nodiscard]] const Module* top_level(Identifier name, const Module& importer) const {
        const auto candidates = top_level_[name];
        if (candidates.empty()) return nullptr;
        for (const Module* folder = importer.parent; folder != nullptr; folder = folder->parent) {
            if (const Module* found = folder->summary == nullptr ? child(*folder, name) : nullptr) return found;
        }
        const bool is_only = candidates.size() == 1 && candidates[0]->name == name;
        return is_only && candidates[0]->summary != nullptr ? candidates[0] : nullptr;
    }

private:
    using Entry = std::pair<const Module*, Identifier>;
    struct Hash {
        std::size_t operator()(const Entry& entry) const noexcept {
            return std::hash<const Module*>{}(entry.first) + entry.second.hash();
        }
    };

    Module& enter(const Module& folder, Identifier name) {
        Module*& entry = children_[{&folder, name}];
        if (entry == nullptr) entry = &modules_.emplace_back(Module{name, &folder});
        return *entry;
    }

    Module& descend(Module& from, std::string_view path) {
        Module* at = &from;
        while (!path.empty()) {
            const std::string_view part = path.substr(0, path.find('/'));
            path.remove_prefix(std::min(path.size(), part.size() + 1));
            if (part == "..") {
                const Module* parent = at->parent != nullptr ? at->parent : at;
                at = parent->parent != nullptr ? &enter(*parent->parent, parent->name) : &modules_.front();
            } else if (!part.empty() && part != ".") {
                at = &enter(*at, part);
            }
        }
        return *at;
    }

    Module& place(Module& from, std::string_view path) {
        std::string_view file = path.substr(path.rfind('/') + 1);
        Module& folder = descend(from, path.substr(0, path.size() - file.size()));
        const bool is_package = file == "__init__.py";
        file.remove_suffix(file.ends_with(".py") ? 3 : 0);
        Module* module = is_package ? &folder : &enter(folder, file);
        if (module->summary != nullptr) {
            // A package hides a file of its name, which then is a module that no import finds.
            Module& hidden = modules_.emplace_back(Module{module->name, module->parent, nullptr, false});
            if (!is_package || module->is_package) return hidden;
            files_[module->summary->path] = &hidden;
            hidden.summary = module->summary;
        }
        module->is_package = is_package;
        return *module;
    }

    Summaries summaries_;
    std::string working_path_;
    std::deque<Module> modules_;
    std::unordered_map<Entry, Module*, Hash> children_;
    std::unordered_map<std::string_view, const Module*> files_;
    Index<const Module*> top_level_;
};

}  // namespace graft::py
