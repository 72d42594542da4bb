// CUB's segmented algorithms, for comparison.
#pragma once

#include <cstdint>
#include <span>

namespace serrate::bench {

#ifdef SERRATE_BENCH_CUB
inline constexpr bool has_cub = true;
#else
inline constexpr bool has_cub = false;
#endif

enum class CubOperation : std::uint8_t { sum, max, argmax, sort };

/// The least time of a few runs on the first NVIDIA GPU, without the copies and allocations.
double seconds_with_cub(CubOperation operation, std::span<const float> values,
                        std::span<const std::int64_t> offsets);

}  // namespace serrate::bench
