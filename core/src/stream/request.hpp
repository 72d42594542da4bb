// What callers ask of a stream's worker.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "device/memory.hpp"
#include "stream/verdict.hpp"

namespace serrate::detail {

/// One array to compute.
struct Target {
  std::vector<Column> columns;
  std::vector<Size> sizes;
  /// Depends on the array's own verdict, and fails too if the work does.
  VerdictPtr outcome;
  /// Where the worker leaves each column's buffer.
  enum class Delivery : std::uint8_t { none, on_device, on_host };
  Delivery delivery = Delivery::none;

  /// Valid once `outcome` has passed. The buffers hold their values from the fence on.
  std::vector<Buffer> buffers;
  std::shared_ptr<abi::Fence> fence;
};

/// The end of a request on the device.
struct Completion : Event {
  using Event::Event;
  /// A launch or copy that failed after it was issued. Valid once the event is set.
  FailurePtr device_failure;
};

struct Request {
  std::vector<std::shared_ptr<Target>> targets;
  /// Checks to run afterwards, because no result has needed them yet.
  std::vector<VerdictPtr> loose_checks;
  /// Holds the worker back first, until it is set.
  std::shared_ptr<Event> gate;
  std::shared_ptr<Completion> completion;
};

}  // namespace serrate::detail
