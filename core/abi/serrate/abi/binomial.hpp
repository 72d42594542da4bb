// Counting combinations, for sizes in the core and for positions in kernels.
#pragma once

#include <cstdint>

#include "serrate/dtype.hpp"

namespace serrate::abi {

/// The ways to choose `k` of `n`, or the largest `Index` if there are about that many or more.
constexpr Index choose(Index n, Index k) {
  if (k < 0 || n < k) return 0;
  const Index steps = k < n - k ? k : n - k;
  Index ways = 1;
  for (Index i = 1; i <= steps; ++i) {
    // ways * factor / i, in two parts so that only a result that is too large overflows.
    const Index factor = n - steps + i;
    if (ways / i >= INT64_MAX / factor - 1) return INT64_MAX;
    ways = ways / i * factor + ways % i * factor / i;
  }
  return ways;
}

/// The largest `n` for which `choose(n, k) <= rank`, where `k >= 1`.
constexpr Index unchoose(Index rank, Index k) {
  if (rank < 0 || rank >= INT64_MAX / 4 || k < 1) return 0;
  Index low = k - 1;
  Index step = 1;
  for (; choose(low + step, k) <= rank; step *= 2) low += step;
  for (step /= 2; step > 0; step /= 2) {
    if (choose(low + step, k) <= rank) low += step;
  }
  return low;
}

}  // namespace serrate::abi
