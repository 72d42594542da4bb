// Whether an NVIDIA GPU can run this module, under the driver that is installed.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "backends/cuda/code.hpp"

namespace serrate::backend {

/// Empty if the GPU of this compute capability can.
inline std::string capability_problem(int major, int minor) {
  const nvidia::CudaCode code{.kernels = {SERRATE_CUDA_ARCHITECTURES},
                              .kokkos = {SERRATE_KOKKOS_ARCHITECTURES},
                              .toolkit = CUDART_VERSION};
  int driver = 0;
  cudaDriverGetVersion(&driver);  // It fails only for a null pointer.
  return code.problem(major * 10 + minor, driver);
}

}  // namespace serrate::backend
