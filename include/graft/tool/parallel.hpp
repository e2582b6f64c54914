#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace graft::tool {

inline std::size_t usable_cores() {
#ifdef CPU_COUNT
    if (cpu_set_t cores; ::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

/// Calls `work(index)` for each index below `count`, on up to `threads` threads of which the caller's is one.
template <class Work>
void for_each_index(std::size_t count, std::size_t threads, const Work& work) {
    std::atomic<std::size_t> next = 0;
    const auto take = [&] {
        for (std::size_t index = next++; index < count; index = next++) work(index);
    };
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min(threads, count)) others.emplace_back(take);
    take();
}

}  // namespace graft::tool
