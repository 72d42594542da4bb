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

}  // namespace serrate::abi
