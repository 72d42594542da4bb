#include "device/counters.hpp"

#include "serrate/device.hpp"

namespace serrate {
namespace detail {

void Counters::add_bytes(Index bytes) {
  const Index now = bytes_in_use += bytes;
  Index peak = peak_bytes;
  while (now > peak && !peak_bytes.compare_exchange_weak(peak, now)) {
  }
}

Counters& counters() {
  static Counters instance{};
  return instance;
}

}  // namespace detail

Stats stats() {
  const detail::Counters& counts = detail::counters();
  return {.launches = counts.launches,
          .caller_waits = counts.caller_waits,
          .size_readbacks = counts.size_readbacks,
          .device_allocations = counts.allocations,
          .host_copies = counts.downloads,
          .peak_bytes = counts.peak_bytes,
          .bytes_in_use = counts.bytes_in_use};
}

void reset_stats() {
  detail::Counters& counts = detail::counters();
  counts.launches = 0;
  counts.caller_waits = 0;
  counts.size_readbacks = 0;
  counts.allocations = 0;
  counts.downloads = 0;
  counts.peak_bytes = counts.bytes_in_use.load();
}

std::string_view version() { return SERRATE_VERSION; }

}  // namespace serrate
