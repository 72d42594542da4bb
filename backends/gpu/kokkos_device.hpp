// The part of a GPU backend that needs Kokkos, and so the device compiler.
#pragma once

#include <memory>

#include "backends/common/binding.hpp"
#include "backends/gpu/runtime.hpp"

namespace serrate::backend {

/// Whether this version of Kokkos can use several GPUs in one process.
bool kokkos_has_many_devices();

void start_kokkos_on(int device);
void stop_kokkos();

/// Wraps a native stream of the calling thread's current device. Making and destroying an
/// executor both wait for the whole device.
std::shared_ptr<Executor> make_executor(SharedRuntime::Stream stream, abi::Counters& counters);

abi::Traits gpu_traits(const Executor& executor);

}  // namespace serrate::backend
