// Memory that crosses between serrate and another library, in either direction.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "array/operation.hpp"

namespace serrate::detail {

inline bool is_aligned(const void* address, DType dtype) {
  return reinterpret_cast<std::uintptr_t>(address) % item_size(dtype) == 0;
}

/// @throws DeviceError if the stream's GPU cannot share streams and memory with other libraries.
void require_sharing(const StreamState& stream);

/// A column of numbers on the current operation's device, which `owner` keeps alive and nothing
/// writes. Host memory is copied if it has no owner, or if kernels could not use it as it is.
/// @throws ValueError if a GPU's memory is not aligned, or at a read if its booleans are not 0
/// or 1.
Column foreign_column(const void* data, DType dtype, Index count,
                      const std::shared_ptr<const void>& owner);

/// Waits for the operation's first operand, and gives its items, which stay on the device.
/// @throws TypeError for a single or missing value.
Layout computed_items(const Operation& operation, const char* reader, CallSite where);

/// Waits for the columns, and lends out their memory. On a GPU it then joins the `EndedLoans`,
/// which this reclaims first if they have grown large.
std::shared_ptr<const std::vector<Buffer>> lend(const Operation& operation,
                                                std::span<const Column> columns, const char* reader,
                                                CallSite where);

/// The device that DLPack and Arrow, which agree, give these numbers.
/// @throws NotImplementedError for a kind of device that serrate lacks.
Device device_from_code(std::int32_t type, std::int64_t id);
std::int32_t code_of(Device device);

}  // namespace serrate::detail
