// Whether an NVIDIA GPU can run a module. Kokkos aborts on one that cannot.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace serrate::nvidia {

/// What a module holds machine code for. An architecture is a compute capability: 86 is sm_86.
struct CudaCode {
  std::vector<int> kernels;
  /// Those of Kokkos' own start-up kernels. The build has made sure that these have PTX for any
  /// other architecture of `kernels`.
  std::vector<int> kokkos;
  /// The version of CUDA that compiled them: 12080 is 12.8.
  int toolkit = 0;

  /// Why a GPU cannot run the module, under a driver for that version of CUDA; empty if it can.
  [[nodiscard]] std::string problem(int gpu, int driver) const {
    const std::string name = std::to_string(gpu);
    if (!serves(kernels, gpu)) {
      return "the module was built for " + listed(kernels, "sm_", ", ") + " and this GPU is sm_" +
             name + "; rebuild with SERRATE_CUDA_ARCHITECTURES=" + listed(kernels, "", ",") + "," +
             name;
    }
    if (!serves(kokkos, gpu) && driver < toolkit) {
      return "the module's Kokkos was built for " + listed(kokkos, "sm_", ", ") +
             ", and only a driver for CUDA " + std::to_string(toolkit / 1000) + "." +
             std::to_string(toolkit % 1000 / 10) + " can compile it for this sm_" + name +
             "; update the driver, or rebuild with a Kokkos for sm_" + name;
    }
    return {};
  }

 private:
  /// Machine code runs on the GPUs of its own generation that are no older.
  static bool serves(const std::vector<int>& built, int gpu) {
    return std::ranges::any_of(built,
                               [&](int code) { return code / 10 == gpu / 10 && code <= gpu; });
  }

  static std::string listed(const std::vector<int>& built, const char* prefix, const char* comma) {
    std::string list;
    for (const int code : built) {
      list.append(list.empty() ? "" : comma).append(prefix).append(std::to_string(code));
    }
    return list;
  }
};

}  // namespace serrate::nvidia
