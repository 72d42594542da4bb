// Notices a second HIP runtime in the process, such as the one in PyTorch's wheels for ROCm.
#pragma once

#include <link.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace serrate::backend {

/// The paths of the HIP runtimes that are loaded now. A wheel's copy may have a hash in its name.
inline std::vector<std::string> loaded_hip_runtimes() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with("libamdhip64"))
          static_cast<std::vector<std::string>*>(found)->emplace_back(path);
        return 0;
      },
      &paths);
  return paths;
}

/// Each runtime knows only its own streams, events and memory, and can wait only for its own work.
/// Neither DLPack nor Arrow says which one the other library uses. Empty if there is just one.
inline std::string second_runtime_problem() {
  const std::vector<std::string> paths = loaded_hip_runtimes();
  if (paths.size() < 2) return {};
  return "this process has two HIP runtimes, " + paths[0] + " and " + paths[1] +
         ", and neither knows the other's streams or memory; PyTorch's wheels for ROCm bring their "
         "own, so use a PyTorch that is built on the system's ROCm, or move the data through the "
         "CPU";
}

}  // namespace serrate::backend
