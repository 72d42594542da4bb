// The counts behind `stats()`.
#pragma once

#include <atomic>

#include "serrate/abi/backend.hpp"

namespace serrate::detail {

struct Counters : abi::Counters {
  std::atomic<Index> caller_waits;
  std::atomic<Index> size_readbacks;
  std::atomic<Index> bytes_in_use;
  std::atomic<Index> peak_bytes;

  void add_bytes(Index bytes);
};

Counters& counters();

}  // namespace serrate::detail
