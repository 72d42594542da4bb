// The core's way into the public handles.
#pragma once

#include <memory>
#include <utility>

#include "serrate/value.hpp"

namespace serrate::detail {

struct Access {
  template <class Handle>
  static const auto& state(const Handle& handle) {
    return handle.state_;
  }

  static Array wrap(std::shared_ptr<ArrayState> state) { return Array(std::move(state)); }
  static Stream wrap(std::shared_ptr<StreamState> state) { return Stream(std::move(state)); }
  static AsyncResult wrap(std::shared_ptr<ResultState> state) {
    return AsyncResult(std::move(state));
  }

  /// Fills a `Value` from what a `Sink` receives.
  class ValueWriter;
};

}  // namespace serrate::detail
