// The CPU's queue. Its fence is a ticket of the launch thread.
#pragma once

#include <memory>

#include "backends/common/binding.hpp"
#include "backends/host/launch_thread.hpp"

namespace serrate::backend {

/// How the queue reaches the kernels.
struct HostExecutors {
  const Executor* threaded;
  const Executor* unthreaded;
  bool unthreaded_runs_anywhere;
  int threads;
};

std::shared_ptr<abi::Queue> make_host_queue(LaunchThread& thread, HostExecutors executors,
                                            abi::Counters& counters);

}  // namespace serrate::backend
