// Kokkos 3 sets the cache preference of the whole device, and so of every library in the process,
// when it starts and for each stream. Its own kernels each have a preference that overrides this
// one. The linker sends the call here, so that a Kokkos without our patch is harmless too.
#include <cuda_runtime_api.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" cudaError_t __wrap_cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) {
  return cudaSuccess;
}
