// What callers ask of a stream's worker.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "evaluate/passes.hpp"
#include "graph/source.hpp"
#include "stream/verdict.hpp"

namespace serrate::detail {

/// One array to compute. The buffers of its columns are valid once `outcome` has passed.
struct Target : Handover {
  std::vector<Column> columns;
  std::vector<Size> sizes;
  /// Depends on the array's own verdict, and fails too if the work does.
  VerdictPtr outcome;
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
  /// If given, it is set once the device has all the work so far, and every check of that work is
  /// settled. Nothing of it then reads memory but what is in the queue.
  std::shared_ptr<Event> queued;
  std::shared_ptr<Completion> completion;
  Passes passes;
};

}  // namespace serrate::detail
