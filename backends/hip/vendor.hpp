// Makes `backends/gpu/runtime.hpp` call HIP.
#pragma once

#include <hip/hip_runtime_api.h>

#define SERRATE_VENDOR(name) hip##name
