#include "backends/gpu/kokkos_device.hpp"

#include "backends/common/kokkos_start.hpp"
#include "executor.hpp"

namespace serrate::backend {

bool kokkos_has_many_devices() { return Executor::has_many_devices; }

void start_kokkos_on(int device) { start_kokkos(device); }

void stop_kokkos() { Kokkos::finalize(); }

std::shared_ptr<Executor> make_executor(SharedRuntime::Stream stream, abi::Counters& counters) {
  const Executor::Space space(stream);
  return std::make_shared<Executor>(Executor{{space, counters.launches}});
}

abi::Traits gpu_traits() {
  // Kokkos grants a team 48 KiB on every GPU, some of it for its own use. A reduction keeps its
  // tile there too, and that takes the most of any primitive.
  constexpr std::size_t scratch = std::size_t{44} << 10U;
  constexpr std::size_t tile = std::size_t{22} << 10U;
  using Launcher = Executor::Launcher;
  return {
      .reuses_inputs = true,
      .map_slots = scratch / Launcher::MapTeam::Machine::scratch_bytes(1),
      .staged_slots = (scratch - tile) / Launcher::Team::Machine::scratch_bytes(1),
      .brief_spin = std::chrono::milliseconds(2),
      .costs = {
          .launch = Index{1} << 20, .small_job = Index{1} << 18, .batch_bytes = Index{512} << 20}};
}

}  // namespace serrate::backend
