#pragma once

#include <dirent.h>
#include <fnmatch.h>

#include <graft/tool/files.hpp>
#include <graft/tool/settings.hpp>
#include <memory>
#include <unordered_set>

namespace graft::tool {

/// Finds the files that the command line means.
class Search {
public:
    Search(const Settings& settings, std::string_view extension) : settings_(settings), extension_(extension) {
        for (const std::string& glob : settings.excludes) {
            std::string normal = std::filesystem::path{glob}.lexically_normal();
            if (normal.ends_with('/')) normal.pop_back();
            excludes_.push_back(std::move(normal));
        }
    }

    /// Each file once, however often and under whatever name it is given. A missing one, and a folder that cannot be
    /// listed, has an error.
    std::vector<Outcome> run() && {
        for (const std::string& path : settings_.paths) {
            std::error_code error;
            if (is_excluded(std::filesystem::path{path}.lexically_normal())) continue;
            if (path != standard_input && std::filesystem::is_directory(path, error)) {
                add_folder(path, std::filesystem::canonical(path, error), true);
            } else {
                add_named(path);
            }
        }
        return std::move(found_);
    }

private:
    struct Entry {
        std::string name;
        unsigned char type = DT_UNKNOWN;
    };

    static std::string joined(const std::string& folder, std::string_view name) {
        return concat(folder, folder.ends_with('/') ? "" : "/", name);
    }

    /// A glob may match any run of whole parts of the path.
    [[nodiscard]] bool is_excluded(const std::string& path) const {
        for (const std::string& glob : excludes_) {
            for (std::size_t part = 0; part < path.size(); part = std::min(path.find('/', part), path.size()) + 1) {
                if (::fnmatch(glob.c_str(), path.c_str() + part, FNM_LEADING_DIR) == 0) return true;
            }
        }
        return false;
    }

    void add(Outcome file, std::string real) {
        if (seen_.insert(std::move(real)).second) found_.push_back(std::move(file));
    }
    void add_named(const std::string& path) {
        if (path == standard_input) return add({path}, path);
        struct stat status{};
        if (::stat(path.c_str(), &status) != 0) return add({path, system_failure("read").value()}, path);
        std::error_code ignored;
        const std::string real = std::filesystem::canonical(path, ignored);
        add({.path = path, .is_regular_file = S_ISREG(status.st_mode)}, real.empty() ? path : real);
    }

    /// Hidden folders, caches, environments and links to folders are entered only when they are named.
    void add_folder(const std::string& folder, const std::string& real, bool is_named) {
        const Result<std::vector<Entry>> entries = list(folder);
        if (!entries) return found_.push_back({folder, entries.error()});
        const auto marks_environment = [](const Entry& each) {
            return each.name == "pyvenv.cfg" || each.name == "conda-meta";
        };
        if (!is_named && std::any_of(entries->begin(), entries->end(), marks_environment)) return;
        for (const auto& [name, type] : *entries) {
            if (type == DT_DIR ? name.starts_with('.') || name == "__pycache__" : !name.ends_with(extension_)) continue;
            std::string path = joined(folder, name);
            std::error_code ignored;
            if (is_excluded(path)) continue;
            if (type == DT_DIR) {
                add_folder(path, joined(real, name), false);
            } else if (type == DT_REG) {
                add({.path = std::move(path), .is_regular_file = true}, joined(real, name));
            } else if (type == DT_LNK && std::filesystem::is_regular_file(path, ignored)) {
                add_named(path);
            }
        }
    }

    /// In the order of their names, but links last, so that a file is known by its own name.
    static Result<std::vector<Entry>> list(const std::string& folder) {
        const std::unique_ptr<DIR, int (*)(DIR*)> stream{::opendir(folder.c_str()), &::closedir};
        if (!stream) return system_failure("list");
        std::vector<Entry> entries;
        for (errno = 0; const dirent* each = ::readdir(stream.get()); errno = 0) {
            Entry& entry = entries.emplace_back(Entry{each->d_name, each->d_type});
            struct stat status{};
            if (entry.type == DT_UNKNOWN && ::lstat(joined(folder, entry.name).c_str(), &status) == 0)
                entry.type = IFTODT(status.st_mode);
        }
        if (errno != 0) return system_failure("list");
        std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
            return (a.type == DT_LNK) != (b.type == DT_LNK) ? b.type == DT_LNK : a.name < b.name;
        });
        return entries;
    }

    const Settings& settings_;
    std::string_view extension_;
    std::vector<std::string> excludes_;
    std::unordered_set<std::string> seen_;
    std::vector<Outcome> found_;
};

}  // namespace graft::tool
