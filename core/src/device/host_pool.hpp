// Host memory that any thread can fill at once, and that is used again instead of being freed.
#pragma once

#include "device/memory.hpp"

namespace serrate::detail {

/// A buffer on its way to `destination`, and pinned if that device then copies it by itself. It
/// counts towards no limit; see `DeviceMemory::account`.
/// @throws MemoryError
Buffer allocate_pooled(DType dtype, Index count, Device destination = Device());

/// Whether `buffer` is, or is part of, one that `allocate_pooled` has pinned.
bool is_pinned(const Buffer& buffer);

}  // namespace serrate::detail
