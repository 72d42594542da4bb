// The limits that Linux' control groups, of version 1 or 2, put on this process. A container or a
// batch system may set them on any group above the process's own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace serrate::detail {

class ControlGroups {
 public:
  /// Finds the folders of the groups that this process is in.
  ControlGroups();

  /// The lowest quota of CPU time, in cores, rounded up.
  [[nodiscard]] std::optional<std::int64_t> cores() const;

  /// The lowest limit on memory, in bytes.
  [[nodiscard]] std::optional<std::int64_t> memory() const;

  /// How much more may be used now before the kernel kills a process, counting all the processes
  /// of each group. Cached files do not count, since the kernel drops those first.
  [[nodiscard]] std::optional<std::int64_t> free_memory() const;

 private:
  struct MemoryLimit {
    std::filesystem::path folder;
    std::int64_t bytes;
  };

  std::vector<std::filesystem::path> cpu_folders_;
  std::vector<MemoryLimit> memory_limits_;
};

}  // namespace serrate::detail
