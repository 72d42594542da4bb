// What an AsyncResult stands for.
#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "serrate/async_result.hpp"
#include "stream/continuations.hpp"
#include "stream/request.hpp"

namespace serrate::detail {

/// Work that has been given to a worker.
struct Started {
  std::shared_ptr<Completion> completion;
  VerdictPtr outcome;

  /// Null if it succeeded. Valid once the completion is set.
  [[nodiscard]] FailurePtr failure() const {
    FailurePtr own = outcome->failure();
    return own ? own : completion->device_failure;
  }
};

/// What a continuation threw. It is logged if no `wait` ever throws it.
struct Thrown {
  std::exception_ptr exception;
  std::atomic<bool> raised = false;

  explicit Thrown(std::exception_ptr thrown) : exception(std::move(thrown)) {}
  Thrown(const Thrown&) = delete;
  Thrown& operator=(const Thrown&) = delete;
  ~Thrown();
};

struct ResultState {
  std::shared_ptr<Event> ended;
  std::vector<Started> work;
  Weight weight;
  /// Of the results and the continuation behind this one. Valid once `ended` is set.
  FailurePtr failure;
  std::shared_ptr<Thrown> thrown;

  [[nodiscard]] FailurePtr earliest_failure() const;
};

AsyncResult result_of(std::vector<Started> work, Weight weight = {});

}  // namespace serrate::detail
