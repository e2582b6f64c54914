#pragma once

#include <git2.h>

#include <graft/support/result.hpp>
#include <string>
#include <string_view>

namespace graft::tool {

/// A unified diff that `git apply` and `patch -p1` take; empty if nothing differs.
inline Result<std::string> unified_diff(std::string path, std::string_view before, std::string_view after) {
    if (before == after) return std::string{};
    while (path.starts_with("./") || path.starts_with('/')) path.erase(0, path.find('/') + 1);
    [[maybe_unused]] static const int started = git_libgit2_init();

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
    if (!made) return fail(concat("cannot make a diff: ", git_error_last()->message));
    // Git's own header lines would claim a file mode.
    return text.substr(text.find("\n--- ") + 1);
}

}  // namespace graft::tool
