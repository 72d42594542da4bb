#include "backends/hip/api.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "backends/hip/code_loading.hpp"
#include "backends/hip/platform.hpp"
#include "backends/hip/runtime_copies.hpp"

namespace serrate::backend {
namespace {

/// Looked up at run time, so that the module also loads on a node without ROCm's profiler.
struct Roctx {
  int (*push)(const char*) = nullptr;
  int (*pop)() = nullptr;
};

Roctx find_roctx() {
  for (const char* name : {"librocprofiler-sdk-roctx.so.1", "libroctx64.so.4"}) {
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) continue;
    const Roctx found{reinterpret_cast<int (*)(const char*)>(dlsym(library, "roctxRangePushA")),
                      reinterpret_cast<int (*)()>(dlsym(library, "roctxRangePop"))};
    if (found.push != nullptr && found.pop != nullptr) return found;
  }
  return {};
}

const Roctx& roctx() {
  static const Roctx found = find_roctx();
  return found;
}

}  // namespace

std::vector<abi::DeviceInfo> HipApi::probe() {
  check_platform();
  int count = 0;
  const hipError_t status = hipGetDeviceCount(&count);
  if (status == hipErrorNoDevice || (status == hipSuccess && count == 0)) {
    throw std::runtime_error(
        "no AMD GPU is visible; check ROCR_VISIBLE_DEVICES and HIP_VISIBLE_DEVICES");
  }
  check(status, "counting the AMD GPUs");

  std::vector<abi::DeviceInfo> devices;
  for (int device = 0; device < count; ++device) {
    hipDeviceProp_t properties{};
    check(hipGetDeviceProperties(&properties, device), "asking for the GPU's properties");
    devices.push_back(describe(properties));
  }
  refuse_gpus_behind_one_without_code(devices);
  return devices;
}

// Up to ROCm 6.1 the calls exist but the runtime reports no support, unless it is told to.
bool HipApi::has_pools(int device) {
  int supported = 0;
  return succeeded(
             hipDeviceGetAttribute(&supported, hipDeviceAttributeMemoryPoolsSupported, device)) &&
         supported != 0;
}

std::string HipApi::interop_problem() { return second_runtime_problem(); }

HipApi::Range::Range(const char* name) {
  if (roctx().push != nullptr) roctx().push(name);
}

HipApi::Range::~Range() {
  if (roctx().pop != nullptr) roctx().pop();
}

// Releasing to the system writes back the GPU's caches, so that the host and the copy engines see
// what the kernels before the event wrote.
HipApi::Event HipApi::create_event(bool timed) {
  return create_event_with(hipEventReleaseToSystem, timed);
}

// hipEventSynchronize will not do: up to ROCm 6.2 it spins despite hipEventBlockingSync, and it
// holds the event's lock, so that another thread's poll of the same fence would block.
void HipApi::sleep_until(Event event) {
  constexpr abi::Clock::duration shortest = std::chrono::microseconds(20);
  constexpr abi::Clock::duration longest = std::chrono::milliseconds(1);
  const auto start = abi::Clock::now();
  while (!reached(event)) {
    // Oversleeping then adds at most a sixteenth to a long wait.
    std::this_thread::sleep_for(std::clamp((abi::Clock::now() - start) / 16, shortest, longest));
  }
}

// Coherent memory bypasses the GPU's caches, whatever HIP_HOST_COHERENT says. The host clears the
// fault flags and refills the staging blocks while other kernels run, so no line may be stale.
void* HipApi::allocate_pinned(std::size_t bytes) {
  constexpr unsigned flags = hipHostMallocMapped | hipHostMallocPortable | hipHostMallocCoherent;
  void* address = nullptr;
  return allocated(hipHostMalloc(&address, bytes, flags), "pinning memory") ? address : nullptr;
}

void HipApi::release_pinned(void* address) noexcept { succeeded(hipHostFree(address)); }

}  // namespace serrate::backend
