#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "serrate/dtype.hpp"

namespace serrate {

/// The CPU, or one GPU.
class Device {
 public:
  enum class Kind : std::uint8_t { cpu, cuda, hip };

  /// The CPU.
  constexpr Device() = default;
  constexpr explicit Device(Kind kind, int index = 0) : kind_(kind), index_(index) {}

  /// `"cpu"`, `"cuda"`, `"hip"`, `"cuda:1"` or `"auto"`. The last is the device that the variable
  /// `SERRATE_DEVICE` names, or else the first GPU that works, or else the CPU, and it logs why.
  /// @throws ValueError for any other name.
  Device(std::string_view name);
  Device(const char* name) : Device(std::string_view(name)) {}
  Device(const std::string& name) : Device(std::string_view(name)) {}

  [[nodiscard]] constexpr Kind kind() const { return kind_; }
  [[nodiscard]] constexpr int index() const { return index_; }

  bool operator==(const Device&) const = default;

 private:
  Kind kind_ = Kind::cpu;
  int index_ = 0;
};

/// `"cpu"`, `"cuda"` or `"hip"`.
[[nodiscard]] std::string_view to_string(Device::Kind kind);

/// `"cpu"` or, for example, `"cuda:0"`.
[[nodiscard]] std::string to_string(Device device);

/// The devices that work, the CPU first.
[[nodiscard]] std::vector<Device> devices();

struct DeviceStatus {
  Device device;
  /// The hardware, such as "NVIDIA H100 80GB HBM3".
  std::string description;
  std::size_t memory = 0;
  /// Why it cannot be used, and the remedy; empty if it works.
  std::string problem;
};

/// Every device, working or not. A backend that finds none has one entry, which says why.
[[nodiscard]] std::vector<DeviceStatus> device_report();

/// Caps the memory that arrays on `device` may hold; `std::nullopt` restores the device's own size.
/// Work that needs more fails with `MemoryError`, and existing arrays stay valid.
void set_memory_limit(Device device, std::optional<std::size_t> bytes);

/// Returns to the system the memory that `device`'s pools keep for reuse. May wait for the device.
void trim_memory(Device device);

/// Counts for the whole process since `reset_stats`.
struct Stats {
  /// Kernels started.
  Index launches = 0;
  /// Reads and `synchronize` calls that had to wait for a stream.
  Index caller_waits = 0;
  /// Times a stream's worker waited for a size or for the verdict of a check.
  Index size_readbacks = 0;
  /// Blocks that the pools took from the system.
  Index device_allocations = 0;
  /// Copies from a GPU to the host, other than those of sizes.
  Index host_copies = 0;
  /// The memory that arrays and running kernels hold on all devices: at most, and now.
  Index peak_bytes = 0;
  Index bytes_in_use = 0;
};

/// Does not wait, so work that has not run is not counted.
[[nodiscard]] Stats stats();
void reset_stats();

/// The release of the library, such as `"0.1.0"`.
[[nodiscard]] std::string_view version();

}  // namespace serrate
