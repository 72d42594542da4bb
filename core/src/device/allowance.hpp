// How much of the machine this process may use. The limits are read once, at their first use.
#pragma once

#include <cstddef>
#include <optional>

namespace serrate::detail {

/// The cores in the affinity mask, capped by the control groups' quota of CPU time.
int allowed_cores();

/// How many threads may compute at once: `OMP_NUM_THREADS`, or else `allowed_cores()`.
int allowed_threads();

/// Every thread that serrate starts calls this first. With `OMP_PLACES` or `OMP_PROC_BIND`, the
/// user's OpenMP binds the user's thread to one core, and a new thread inherits that.
void use_all_cores();

/// The physical memory, capped by the control groups' limit.
std::size_t allowed_memory();

/// The bytes that the control groups have left at this moment, if they have a limit.
std::optional<std::size_t> unused_allowed_memory();

}  // namespace serrate::detail
