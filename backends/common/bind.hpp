// Binds a primitive to the executor of the backend that is being built.
#pragma once

#include "backends/common/binding.hpp"
#include "executor.hpp"

namespace serrate::backend {

/// Groups a primitive's kernels under the user's operation, for Kokkos Tools.
class ToolsRegion {
 public:
  explicit ToolsRegion(const char* name) : active_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (active_) Kokkos::Profiling::pushRegion(name);
  }
  ToolsRegion(const ToolsRegion&) = delete;
  ToolsRegion& operator=(const ToolsRegion&) = delete;
  ~ToolsRegion() {
    if (active_) Kokkos::Profiling::popRegion();
  }

 private:
  bool active_;
};

template <class Job>
std::size_t Bound<Job>::workspace(const Job& job) {
  return kernels::Primitive<Executor::Launcher, Job>::workspace(job);
}

template <class Job>
void Bound<Job>::run(const Executor& executor, const char* name, const Job& job, void* workspace) {
  const ToolsRegion region(name);
  kernels::Primitive<Executor::Launcher, Job>::run(executor.launcher, job, workspace);
}

}  // namespace serrate::backend
