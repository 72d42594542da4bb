#include "device/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>

namespace serrate::detail {
namespace {

namespace fs = std::filesystem;

bool lists(const std::string& names, const std::string& name) {
  return ("," + names + ",").find("," + name + ",") != std::string::npos;
}

/// Undoes mountinfo's escapes, such as \040 for a space.
fs::path unescaped(std::string path) {
  for (std::size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at) {
    path.replace(at, 4, 1, static_cast<char>(std::stoi(path.substr(at + 1, 3), nullptr, 8)));
  }
  return path;
}

struct Group {
  fs::path name;
  bool is_version_1;
};

/// A controller that has no hierarchy of version 1 belongs to the one of version 2.
std::optional<Group> own_group(const std::string& controller) {
  std::optional<Group> unified;
  std::ifstream lines("/proc/self/cgroup");
  for (std::string id, controllers, name; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, name);) {
    if (lists(controllers, controller)) return Group{name, true};
    if (controllers.empty()) unified = Group{name, false};
  }
  return unified;
}

/// The folders of the process's own group and of every visible group above it.
std::vector<fs::path> folders_for(const std::string& controller) {
  std::vector<fs::path> folders;
  const std::optional<Group> group = own_group(controller);
  std::ifstream lines("/proc/self/mountinfo");
  for (std::string line; group && std::getline(lines, line);) {
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    constexpr std::size_t root = 3;
    constexpr std::size_t mount_point = 4;
    const auto dash = std::ranges::find(fields, "-");
    if (fields.end() - dash < 4 || dash - fields.begin() <= std::ptrdiff_t{mount_point}) continue;
    const bool holds_controller = group->is_version_1
                                      ? dash[1] == "cgroup" && lists(dash[3], controller)
                                      : dash[1] == "cgroup2";
    if (!holds_controller) continue;

    // A container mounts only its own part of the hierarchy, and may not be told where that is.
    folders.push_back(unescaped(fields[mount_point]));
    for (const fs::path& part : group->name.lexically_relative(unescaped(fields[root]))) {
      if (part == "." || part == "..") break;
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

/// The number in a file. There is none if the file is missing, or says "max" or -1 for no limit.
std::optional<std::int64_t> limit_in(const fs::path& file) {
  std::int64_t number = 0;
  if (std::ifstream(file) >> number && number > 0) return number;
  return std::nullopt;
}

void lower(std::optional<std::int64_t>& lowest, std::int64_t value) {
  lowest = std::min(lowest.value_or(value), value);
}

}  // namespace

ControlGroups::ControlGroups() : cpu_folders_(folders_for("cpu")) {
  // Version 1 writes "no limit" as a number close to 2^63.
  constexpr std::int64_t unlimited = std::int64_t{1} << 62;
  for (const fs::path& folder : folders_for("memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      const std::int64_t bytes = limit_in(folder / file).value_or(unlimited);
      if (bytes < unlimited) memory_limits_.push_back({folder, bytes});
    }
  }
}

std::optional<std::int64_t> ControlGroups::cores() const {
  std::optional<std::int64_t> lowest;
  for (const fs::path& folder : cpu_folders_) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      quota = limit_in(folder / "cpu.cfs_quota_us").value_or(0);
      period = limit_in(folder / "cpu.cfs_period_us").value_or(0);
    }
    if (quota > 0 && period > 0) lower(lowest, (quota + period - 1) / period);
  }
  return lowest;
}

std::optional<std::int64_t> ControlGroups::memory() const {
  std::optional<std::int64_t> lowest;
  for (const MemoryLimit& limit : memory_limits_) lower(lowest, limit.bytes);
  return lowest;
}

std::optional<std::int64_t> ControlGroups::free_memory() const {
  std::optional<std::int64_t> lowest;
  for (const MemoryLimit& limit : memory_limits_) {
    std::int64_t version_1 = 0;
    std::int64_t version_2 = 0;
    std::ifstream counts(limit.folder / "memory.stat");
    std::string name;
    for (std::int64_t bytes = 0; counts >> name >> bytes;) {
      if (name == "total_rss" || name == "total_shmem") version_1 += bytes;
      if (name == "anon" || name == "shmem") version_2 += bytes;
    }
    lower(lowest, std::max<std::int64_t>(limit.bytes - std::max(version_1, version_2), 0));
  }
  return lowest;
}

}  // namespace serrate::detail
