#include "backends/cuda/api.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define SERRATE_HAS_NVTX
#endif

#include <stdexcept>
#include <string>

namespace serrate::backend {
namespace {

/// Clears the thread's last error, which Kokkos would otherwise blame on its next call.
void forget_error() { static_cast<void>(cudaGetLastError()); }

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  forget_error();
  throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
}

void* unless_exhausted(cudaError_t status, void* const& address, const char* call) {
  if (status == cudaErrorMemoryAllocation) {
    forget_error();
    return nullptr;
  }
  check(status, call);
  return address;
}

/// Kokkos aborts on a GPU that its code was not compiled for.
std::string architecture_problem(const cudaDeviceProp& properties) {
  constexpr int built = SERRATE_CUDA_ARCHITECTURE;
  if (properties.major == built / 10 && properties.minor >= built % 10) return {};
  const std::string found = std::to_string(properties.major * 10 + properties.minor);
  return "the module was built for sm_" + std::to_string(built) + " and this GPU is sm_" + found +
         "; rebuild with -DSERRATE_CUDA_ARCHITECTURE=" + found;
}

}  // namespace

std::vector<abi::DeviceInfo> CudaApi::probe() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  forget_error();
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    throw std::runtime_error("no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                             " is installed; install one, or use another device");
  }
  if (status == cudaErrorNoDevice) {
    throw std::runtime_error("no NVIDIA GPU is visible; check CUDA_VISIBLE_DEVICES");
  }
  check(status, "cudaGetDeviceCount");

  std::vector<abi::DeviceInfo> devices;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
    devices.push_back({properties.name, properties.totalGlobalMem, architecture_problem(properties)});
  }
  return devices;
}

void CudaApi::set_device(int device) { check(cudaSetDevice(device), "cudaSetDevice"); }

CudaApi::DeviceScope::DeviceScope(int device) noexcept {
  changed_ = cudaGetDevice(&previous_) == cudaSuccess && previous_ != device &&
             cudaSetDevice(device) == cudaSuccess;
}

CudaApi::DeviceScope::~DeviceScope() {
  if (changed_) cudaSetDevice(previous_);
}

#ifdef SERRATE_HAS_NVTX
CudaApi::Range::Range(const char* name) { nvtxRangePushA(name); }
CudaApi::Range::~Range() { nvtxRangePop(); }
#else
CudaApi::Range::Range(const char* /*name*/) {}
CudaApi::Range::~Range() = default;
#endif

CudaApi::StreamMemory::StreamMemory(int device, Stream stream) : device_(device), stream_(stream) {
  // A pool of its own leaves alone the settings of the default one, which other libraries use.
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  check(cudaMemPoolCreate(&pool_, &properties), "cudaMemPoolCreate");
}

void* CudaApi::StreamMemory::obtain(std::size_t bytes) {
  void* address = nullptr;
  return unless_exhausted(cudaMallocFromPoolAsync(&address, bytes, pool_, stream_), address,
                          "cudaMallocFromPoolAsync");
}

void CudaApi::StreamMemory::give_back(void* address) noexcept {
  const DeviceScope scope(device_);
  if (cudaFreeAsync(address, stream_) != cudaSuccess) forget_error();
}

void CudaApi::StreamMemory::flush() noexcept {
  const DeviceScope scope(device_);
  if (cudaStreamSynchronize(stream_) != cudaSuccess || cudaMemPoolTrimTo(pool_, 0) != cudaSuccess) {
    forget_error();
  }
}

CudaApi::Stream CudaApi::create_stream() {
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
  return stream;
}

void CudaApi::finish(Stream stream) {
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

void CudaApi::check_launch() { check(cudaGetLastError(), "a kernel launch"); }

CudaApi::Event CudaApi::create_event(bool timed) {
  // Blocking sync lets one wait sleep without a device flag that would affect the whole process.
  const unsigned flags = cudaEventBlockingSync | (timed ? 0U : cudaEventDisableTiming);
  Event event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreate");
  return event;
}

void CudaApi::record(Event event, Stream stream) {
  check(cudaEventRecord(event, stream), "cudaEventRecord");
}

bool CudaApi::reached(Event event) {
  const cudaError_t status = cudaEventQuery(event);
  if (status == cudaErrorNotReady) return false;
  check(status, "a kernel or copy");
  return true;
}

void CudaApi::sleep_until(Event event) { check(cudaEventSynchronize(event), "a kernel or copy"); }

void CudaApi::wait_on_device(Stream stream, Event event) {
  check(cudaStreamWaitEvent(stream, event, 0), "cudaStreamWaitEvent");
}

std::chrono::duration<double, std::milli> CudaApi::elapsed(Event from, Event to) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, from, to), "cudaEventElapsedTime");
  return std::chrono::duration<double, std::milli>(milliseconds);
}

void* CudaApi::allocate_fixed(std::size_t bytes) {
  void* address = nullptr;
  check(cudaMalloc(&address, bytes), "cudaMalloc");
  return address;
}

void* CudaApi::allocate_pinned(std::size_t bytes) {
  void* address = nullptr;
  return unless_exhausted(
      cudaHostAlloc(&address, bytes, cudaHostAllocMapped | cudaHostAllocPortable), address,
      "cudaHostAlloc");
}

void CudaApi::release_pinned(void* address) noexcept {
  if (cudaFreeHost(address) != cudaSuccess) forget_error();
}

void CudaApi::copy_to_device(void* to, const void* from, std::size_t bytes, Stream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream), "a copy to the device");
}

void CudaApi::copy_to_host(void* to, const void* from, std::size_t bytes, Stream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream), "a copy to the host");
}

}  // namespace serrate::backend
