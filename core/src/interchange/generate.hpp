// Columns that the caller's thread fills, while it imports the host's data.
#pragma once

#include "array/operation.hpp"

namespace serrate::detail {

/// `value_at(0)`, `value_at(1)`... as a column of the current operation.
template <class T, class Generate>
Column generate(Index count, const Generate& value_at) {
  const Buffer buffer = DeviceMemory::of(Device()).allocate_for_caller(dtype_of<T>, count);
  for (Index i = 0; i < count; ++i) buffer.data<T>()[i] = value_at(i);
  return Operation::current().adopt(buffer);
}

}  // namespace serrate::detail
