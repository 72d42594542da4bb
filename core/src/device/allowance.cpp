#include "device/allowance.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "device/control_groups.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

const ControlGroups& control_groups() {
  static const auto* const groups = new ControlGroups;
  return *groups;
}

/// Empty if the thread has ended, or the machine has more cores than a mask holds.
cpu_set_t cores_of(pid_t thread) {
  cpu_set_t cores{};
  sched_getaffinity(thread, sizeof cores, &cores);
  return cores;
}

/// GNU's OpenMP binds the thread that loads it, and from then on it alone knows the other cores.
void add_places_of_gnu_openmp(cpu_set_t& cores) {
  std::vector<std::string> copies;  // Wheels bring their own.
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        if (std::filesystem::path(library->dlpi_name).filename().string().starts_with("libgomp")) {
          static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
        }
        return 0;
      },
      &copies);
  for (const std::string& path : copies) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    const auto places = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places"));
    const auto size = reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs"));
    const auto list =
        reinterpret_cast<void (*)(int, int*)>(dlsym(library, "omp_get_place_proc_ids"));
    for (int place = 0; places && size && list && place < places(); ++place) {
      std::vector<int> ids(size(place));
      list(place, ids.data());
      for (const int id : ids) CPU_SET(id, &cores);
    }
    dlclose(library);
  }
}

/// Other OpenMP runtimes bind a thread only once it has a team on the other cores.
void add_cores_of_all_threads(cpu_set_t& cores) {
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    const cpu_set_t others = cores_of(std::stoi(task.path().filename().string()));
    CPU_OR(&cores, &cores, &others);
  }
}

struct Affinity {
  cpu_set_t cores = cores_of(0);
  bool is_openmp_binding = false;

  Affinity() {
    for (const char* name : {"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
      const std::string setting = environment(name);
      is_openmp_binding |= !setting.empty() && setting != "false" && setting != "FALSE";
    }
    if (!is_openmp_binding) return;
    add_places_of_gnu_openmp(cores);
    add_cores_of_all_threads(cores);
  }
};

const Affinity& affinity() {
  static const Affinity found;
  return found;
}

}  // namespace

int allowed_cores() {
  static const int count = [] {
    std::int64_t cores = CPU_COUNT(&affinity().cores);
    if (cores == 0) cores = std::max(std::thread::hardware_concurrency(), 1U);
    return static_cast<int>(std::min(cores, control_groups().cores().value_or(cores)));
  }();
  return count;
}

int allowed_threads() {
  static const int count = [] {
    constexpr long most = 4096;
    const long setting = std::strtol(environment("OMP_NUM_THREADS").c_str(), nullptr, 10);
    return setting > 0 ? static_cast<int>(std::min(setting, most)) : allowed_cores();
  }();
  return count;
}

void use_all_cores() {
  if (affinity().is_openmp_binding) sched_setaffinity(0, sizeof(cpu_set_t), &affinity().cores);
}

std::size_t allowed_memory() {
  const std::int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return static_cast<std::size_t>(std::min(physical, control_groups().memory().value_or(physical)));
}

std::optional<std::size_t> unused_allowed_memory() { return control_groups().free_memory(); }

}  // namespace serrate::detail
