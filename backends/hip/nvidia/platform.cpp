#include "backends/hip/platform.hpp"

#include <stdexcept>
#include <string>

#include "backends/cuda/architecture.hpp"

namespace serrate::backend {

void check_platform() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) == cudaSuccess && driver != 0) return;
  throw std::runtime_error(
      "this HIP module is a test build for NVIDIA GPUs, and no NVIDIA driver is installed; "
      "install one, or use another device");
}

abi::DeviceInfo describe(const hipDeviceProp_t& properties) {
  return {std::string(properties.name) + " (through HIP)", properties.totalGlobalMem,
          capability_problem(properties.major, properties.minor)};
}

}  // namespace serrate::backend
