#include "backends/host/machine.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace serrate::backend {
namespace {

/// Larger blocks are mapped directly, so that giving one back frees it.
constexpr std::size_t large_bytes = std::size_t{2} << 20U;

}  // namespace

int allowed_threads() {
  if (const char* setting = std::getenv("OMP_NUM_THREADS")) {  // NOLINT(concurrency-mt-unsafe)
    constexpr long most = 4096;
    const long count = std::strtol(setting, nullptr, 10);
    if (count > 0) return static_cast<int>(std::min(count, most));
  }
  // OpenMP may have bound this thread to one core already, and then it knows the count best.
  if (std::getenv("OMP_PROC_BIND") != nullptr) return -1;  // NOLINT(concurrency-mt-unsafe)

  cpu_set_t cores;
  long count = sched_getaffinity(0, sizeof cores, &cores) == 0
                   ? CPU_COUNT(&cores)
                   : static_cast<long>(std::thread::hardware_concurrency());
  long quota = 0;
  long period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && quota > 0 && period > 0) {
    count = std::min(count, (quota + period - 1) / period);
  }
  return static_cast<int>(std::max(count, 1L));
}

std::size_t allowed_memory() {
  const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::size_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, physical) : physical;
}

std::string processor_name() {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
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
