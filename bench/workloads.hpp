// The benchmarks' random inputs, which are the same on every run.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "serrate/dtype.hpp"

namespace serrate::bench {

std::vector<float> random_reals(Index count, float low, float high, std::uint64_t seed);

std::vector<Index> random_positions(Index count, Index bound);

inline constexpr std::array<std::string_view, 5> distributions{"poisson_3", "poisson_30",
                                                               "all_1000", "power_law", "one_huge"};

/// Offsets of lists that hold exactly `items` items. `power_law` is Pareto's with exponent 1.1,
/// and `one_huge` has half the items in one list, amid Poisson(3) lists.
std::vector<Index> random_offsets(std::string_view distribution, Index items);

}  // namespace serrate::bench
