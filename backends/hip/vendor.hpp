// Makes `backends/gpu/runtime.hpp` call HIP.
#pragma once

#include <hip/hip_runtime_api.h>

#define SERRATE_VENDOR(name) hip##name

// ROCm 5's header for NVIDIA lacks this call.
#ifdef __HIP_PLATFORM_NVIDIA__
#define hipThreadExchangeStreamCaptureMode(mode) \
  hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode))
#endif
