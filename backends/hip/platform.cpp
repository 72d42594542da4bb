#include "backends/hip/platform.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace serrate::backend {
namespace {

std::string architecture_problem(const std::string& found) {
  const std::string built = SERRATE_HIP_ARCHITECTURES;
  if (("," + built + ",").find("," + found + ",") != std::string::npos) return {};
  return "the module was built for " + built + " and this machine has a " + found +
         "; rebuild with SERRATE_HIP_ARCHITECTURES=" + built + "," + found;
}

/// The architecture of a node in the driver's topology; empty for a CPU.
std::string architecture_of(const std::filesystem::path& node) {
  std::ifstream properties(node / "properties");
  std::string key;
  for (unsigned long value = 0; properties >> key >> value;) {
    if (key != "gfx_target_version" || value == 0) continue;
    std::ostringstream name;  // 90010 is gfx90a.
    name << "gfx" << value / 10000 << std::hex << value / 100 % 100 << value % 100;
    return name.str();
  }
  return {};
}

bool shares_host_memory(const hipDeviceProp_t& properties) {
  // Before 6.2, ROCm calls no GPU integrated.
  const bool is_integrated = properties.integrated != 0 ||
                             std::string_view(properties.name).find("MI300A") != std::string::npos;
  // A GPU with more than the host counts has had its memory set aside by the firmware.
  const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return is_integrated && properties.totalGlobalMem <= physical;
}

}  // namespace

void check_platform() {
  if (access("/dev/kfd", R_OK | W_OK) != 0) {
    throw std::runtime_error(
        errno == ENOENT
            ? "no AMD GPU driver is loaded (/dev/kfd is missing); load amdgpu, or use another "
              "device"
            : "this user may not open /dev/kfd; join the group that owns it, usually render");
  }
  // ROCm 5 can abort if a module lacks code for any one of the GPUs, before HIP has listed them.
  if constexpr (HIP_VERSION_MAJOR >= 6) return;
  std::error_code unreadable;
  for (const auto& node :
       std::filesystem::directory_iterator("/sys/class/kfd/kfd/topology/nodes", unreadable)) {
    const std::string found = architecture_of(node.path());
    if (found.empty()) continue;
    const std::string problem = architecture_problem(found);
    if (!problem.empty()) throw std::runtime_error(problem);
  }
}

abi::DeviceInfo describe(const hipDeviceProp_t& properties) {
  // Features follow the name, as in gfx90a:sramecc+:xnack-, and the code suits any setting of them.
  const std::string target = properties.gcnArchName;
  const std::string architecture = target.substr(0, target.find(':'));
  return {std::string(properties.name) + " (" + architecture + ")", properties.totalGlobalMem,
          architecture_problem(architecture), shares_host_memory(properties)};
}

}  // namespace serrate::backend
