// Memory that a stream uses and does not own.
#pragma once

#include <memory>
#include <vector>

#include "device/memory.hpp"

namespace serrate::detail {

class Borrower {
 public:
  virtual ~Borrower() = default;
  /// Wraps memory that another stream or the host owns, so that the memory is let go only after
  /// the work that this stream has queued on it.
  virtual Buffer borrow(Buffer buffer) = 0;
  /// For the worker: the borrowed memory that has no other holder left.
  virtual std::vector<std::shared_ptr<void>> take_retired() = 0;
};

}  // namespace serrate::detail
