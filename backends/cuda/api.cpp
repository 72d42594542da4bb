#include "backends/cuda/api.hpp"

#include <nvtx3/nvToolsExt.h>

#include <stdexcept>
#include <string>

#include "backends/cuda/architecture.hpp"

namespace serrate::backend {

std::vector<abi::DeviceInfo> CudaApi::probe() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    throw std::runtime_error("no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                             " is installed; install one, or use another device");
  }
  if (status == cudaErrorNoDevice) {
    throw std::runtime_error("no NVIDIA GPU is visible; check CUDA_VISIBLE_DEVICES");
  }
  check(status, "counting the NVIDIA GPUs");

  std::vector<abi::DeviceInfo> devices;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "asking for the GPU's properties");
    devices.push_back({properties.name, properties.totalGlobalMem,
                       capability_problem(properties.major, properties.minor)});
  }
  return devices;
}

bool CudaApi::has_pools(int device) {
  int supported = 0;
  return succeeded(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device)) &&
         supported != 0;
}

CudaApi::Range::Range(const char* name) { nvtxRangePushA(name); }
CudaApi::Range::~Range() { nvtxRangePop(); }

// Blocking sync lets one wait sleep without a device flag that would affect the whole process.
CudaApi::Event CudaApi::create_event(bool timed) {
  return create_event_with(cudaEventBlockingSync, timed);
}

void CudaApi::sleep_until(Event event) { check(cudaEventSynchronize(event), "a kernel or copy"); }

void* CudaApi::allocate_pinned(std::size_t bytes) {
  constexpr unsigned flags = cudaHostAllocMapped | cudaHostAllocPortable;
  void* address = nullptr;
  return allocated(cudaHostAlloc(&address, bytes, flags), "pinning memory") ? address : nullptr;
}

void CudaApi::release_pinned(void* address) noexcept { succeeded(cudaFreeHost(address)); }

}  // namespace serrate::backend
