// What the operating system allows this process.
#pragma once

#include <cstddef>
#include <string>

namespace serrate::backend {

/// `OMP_NUM_THREADS`, or else the cores in the affinity mask, capped by the cgroup's CPU quota.
/// Negative if OpenMP should decide.
int allowed_threads();

/// The physical memory, capped by the cgroup's limit.
std::size_t allowed_memory();

std::string processor_name();

/// Memory aligned to a cache line, in huge pages if it is large; null if there is no room.
void* obtain_pages(std::size_t bytes);
void give_back_pages(void* address, std::size_t bytes);

}  // namespace serrate::backend
