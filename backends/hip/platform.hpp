// What depends on the GPUs under HIP: AMD's in `platform.cpp`, or for tests NVIDIA's in `nvidia/`.
#pragma once

#include "backends/hip/vendor.hpp"
#include "serrate/abi/backend.hpp"

namespace serrate::backend {

/// Throws the reason if HIP cannot start here. Makes no HIP call, since the first one may abort.
void check_platform();

/// Includes the problem, if the module has no code for this GPU.
abi::DeviceInfo describe(const hipDeviceProp_t& properties);

}  // namespace serrate::backend
