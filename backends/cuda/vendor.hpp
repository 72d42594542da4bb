// Makes `backends/gpu/runtime.hpp` call CUDA.
#pragma once

#include <cuda_runtime_api.h>

#define SERRATE_VENDOR(name) cuda##name
