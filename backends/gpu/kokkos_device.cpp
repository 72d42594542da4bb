#include "backends/gpu/kokkos_device.hpp"

#include "backends/common/kokkos_start.hpp"
#include "backends/gpu/traits.hpp"
#include "executor.hpp"

namespace serrate::backend {

bool kokkos_has_many_devices() { return Executor::has_many_devices; }

void start_kokkos_on(int device) { start_kokkos(device); }

void stop_kokkos() { Kokkos::finalize(); }

std::shared_ptr<Executor> make_executor(SharedRuntime::Stream stream, abi::Counters& counters) {
  const Executor::Space space(stream);
  return std::make_shared<Executor>(Executor{{space, counters.launches}});
}

abi::Traits gpu_traits(const Executor& executor) {
  // The interpreter's registers leave room for three eighths of the threads that a GPU can hold.
  using Launcher = Executor::Launcher;
  return traits_of<Launcher>(executor.launcher.concurrency() / 8 * 3 / Launcher::BlockTeam::size);
}

}  // namespace serrate::backend
