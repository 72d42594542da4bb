// Which of the visible GPUs get a module's code from ROCm.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

/// ROCm loads a module for each visible GPU in turn, and stops at the first for which the module
/// has no code. A launch on a later GPU would then fail or abort, so those get a problem too.
inline void refuse_gpus_behind_one_without_code(std::span<abi::DeviceInfo> gpus) {
  const auto first = std::ranges::find_if(gpus, [](auto& gpu) { return !gpu.problem.empty(); });
  for (auto gpu = first; gpu != gpus.end(); ++gpu) {
    if (!gpu->problem.empty()) continue;
    gpu->problem = "ROCm stops loading code at hip:" + std::to_string(first - gpus.begin()) + ", " +
                   first->description +
                   ", for which the module has none; hide that GPU with HIP_VISIBLE_DEVICES, or "
                   "add its architecture to SERRATE_HIP_ARCHITECTURES";
  }
}

}  // namespace serrate::backend
