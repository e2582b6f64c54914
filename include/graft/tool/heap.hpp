#pragma once

#include <cstdint>
#include <cstdlib>
#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace graft::tool {

/// Spares a run over several files most of its page faults.
inline void prepare_heap([[maybe_unused]] std::size_t files) {
#ifdef __GLIBC__
    if (files < 2) return;
    // Each file's memory is freed before the next one's is needed. Given back, it would be faulted in again.
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
    ::mallopt(M_TOP_PAD, 4 << 20);

    // Clearing a huge page takes as long as reading a few files.
    if (files < 64) return;
    constexpr std::size_t huge_page = 2 << 20;
    constexpr std::size_t room = 28 << 20;
    if (void* const block = std::aligned_alloc(huge_page, room)) {
        ::madvise(block, room, MADV_HUGEPAGE);
        std::free(block);
    }
#endif
}

}  // namespace graft::tool
