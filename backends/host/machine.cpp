#include "backends/host/machine.hpp"

#include <sys/mman.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <fstream>

namespace serrate::backend {
namespace {

/// Larger blocks are mapped directly, so that giving one back frees it.
constexpr std::size_t large_bytes = std::size_t{2} << 20U;

}  // namespace

std::string processor_name() {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  // Linux names no model on aarch64.
  utsname system{};
  return uname(&system) == 0 ? system.machine + std::string(" CPU") : "CPU";
}

void* obtain_pages(std::size_t bytes) {
  if (bytes < large_bytes) return std::aligned_alloc(64, bytes);
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) return nullptr;
  madvise(address, bytes, MADV_HUGEPAGE);
  return address;
}

void give_back_pages(void* address, std::size_t bytes) {
  if (bytes < large_bytes) {
    std::free(address);  // NOLINT(cppcoreguidelines-no-malloc)
  } else {
    munmap(address, bytes);
  }
}

}  // namespace serrate::backend
