#pragma once

#include <git2.h>
#include <git2/sys/alloc.h>

#include <graft/tool/files.hpp>
#include <string>
#include <string_view>

namespace graft::tool {

/// Git patches nothing through `..` or a symbolic link, so this is the real file, from the working folder or else from
/// the root.
inline std::string name_in_diff(const std::string& path) {
    if (path == standard_input) return "stdin";
    std::error_code ignored;
    const std::filesystem::path real = std::filesystem::canonical(path, ignored);
    const std::filesystem::path near = real.lexically_relative(std::filesystem::current_path(ignored));
    if (real.empty()) return path;
    return near.empty() || *near.begin() == ".." ? real.relative_path() : near;
}

/// A unified diff that `git apply` and `patch -p1` take; empty if nothing differs.
inline Result<std::string> unified_diff(const std::string& file, std::string_view before, std::string_view after) {
    if (before == after) return std::string{};
    const std::string path = name_in_diff(file);
    // A diff of buffers needs only the allocator. git_libgit2_init would spend milliseconds on setting up TLS.
    [[maybe_unused]] static const int ready =
        git_libgit2_opts(GIT_OPT_SET_ALLOCATOR, static_cast<git_allocator*>(nullptr));

    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT;
    git_patch* patch = nullptr;
    git_buf printed{};
    const bool made = git_patch_from_buffers(&patch, before.data(), before.size(), path.c_str(), after.data(),
                                             after.size(), path.c_str(), &options) == 0 &&
                      git_patch_to_buf(&printed, patch) == 0;
    std::string text{printed.ptr != nullptr ? printed.ptr : "", printed.size};
    git_buf_dispose(&printed);
    git_patch_free(patch);
    if (!made) return fail("cannot make a diff");
    // Git's own header lines would claim a file mode.
    return text.substr(text.find("\n--- ") + 1);
}

}  // namespace graft::tool
