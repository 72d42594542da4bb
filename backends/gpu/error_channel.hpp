// A GPU's error channel: positions in device memory, and a flag for each in mapped host memory,
// so that a check that passes costs no copy.
#pragma once

#include <cstdint>
#include <new>
#include <optional>
#include <vector>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

/// Lasts as long as the process.
template <class Api>
class MappedErrorChannel final : public abi::ErrorChannel {
 public:
  MappedErrorChannel()
      : side_stream_(Api::create_stream()),
        record_{static_cast<Index*>(Api::allocate_fixed(capacity * sizeof(Index))),
                static_cast<std::int32_t*>(Api::allocate_pinned(capacity * sizeof(std::int32_t)))} {
    if (record_.raised == nullptr) throw std::bad_alloc();
    clear(0, capacity);
  }

  abi::FaultRecord record() override { return record_; }

  std::optional<Index> take(int fault) override {
    if (record_.raised[fault] == 0) return std::nullopt;
    Index position = 0;
    Api::copy_to_host(&position, record_.positions + fault, sizeof position, side_stream_);
    clear(fault, 1);
    return position;
  }

 private:
  void clear(int first, int count) {
    const std::vector<Index> unset(count, INT64_MAX);
    Api::copy_to_device(record_.positions + first, unset.data(), count * sizeof(Index),
                        side_stream_);
    Api::finish(side_stream_);
    for (int fault = first; fault < first + count; ++fault) record_.raised[fault] = 0;
  }

  typename Api::Stream side_stream_;  // Reads a fault without waiting for the work queued since.
  abi::FaultRecord record_;
};

}  // namespace serrate::backend
