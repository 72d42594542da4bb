// Keeps a test of the runtime apart from the work, errors and memory that other tests leave.
#pragma once

#include <optional>

#include "support.hpp"

namespace serrate::testing {

/// The error that `action` throws, if any.
template <class Action>
std::optional<ErrorFacts> error_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.facts();
  }
  return std::nullopt;
}

/// Waits for the current streams, drops their errors, and gives the memory that is still held.
inline Index settled_bytes() {
  // One stream may be the last to let go of another's memory.
  for (int round = 0; round < 2; ++round) {
    while (error_of([] { synchronize(); })) {
    }
  }
  return stats().bytes_in_use;
}

/// A new stream that is current while this lasts, with the counts at zero.
struct OwnStream {
  explicit OwnStream(Device device) : stream(device), scope(stream) { reset_stats(); }

  Index bytes_before = settled_bytes();
  Stream stream;
  StreamScope scope;
};

/// Leaves a device `room` more bytes than the process holds, while this lasts.
class MemoryLimit {
 public:
  MemoryLimit(Device device, Index room) : device_(device) {
    set_memory_limit(device, stats().bytes_in_use + room);
  }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit() { set_memory_limit(device_, std::nullopt); }

 private:
  Device device_;
};

/// `array`, once it is in its device's memory, with the counts at zero.
inline Array computed(const Array& array) {
  evaluate(array).wait();
  synchronize();
  reset_stats();
  return array;
}

/// An array that fails when it is read, and blames its caller's line.
inline Array failing(Device device, CallSite where = Here::current()) {
  return on(device, "[[1,2],[],[3]]")[Slice({every, 0}, where)];
}

}  // namespace serrate::testing
