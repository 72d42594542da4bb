// Whether an NVIDIA GPU can run this module. Kokkos aborts on one that cannot.
#pragma once

#include <string>

namespace serrate::backend {

/// Empty if the GPU of this compute capability can.
inline std::string capability_problem(int major, int minor) {
  constexpr int built = SERRATE_CUDA_ARCHITECTURE;
  if (major == built / 10 && minor >= built % 10) return {};
  const std::string found = std::to_string(major * 10 + minor);
  return "the module was built for sm_" + std::to_string(built) + " and this GPU is sm_" + found +
         "; rebuild with SERRATE_CUDA_ARCHITECTURE=" + found;
}

}  // namespace serrate::backend
