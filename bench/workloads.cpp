#include "workloads.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace serrate::bench {
namespace {

/// Hundreds of millions of numbers are drawn, and the standard engines take seconds for that.
using Engine =
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0>;

double unit(Engine& engine) { return static_cast<double>(engine() >> 11U) * 0x1p-53; }

}  // namespace

std::vector<float> random_reals(Index count, float low, float high, std::uint64_t seed) {
  Engine engine(seed);
  std::vector<float> values(static_cast<std::size_t>(count));
  for (float& value : values) value = low + (high - low) * static_cast<float>(unit(engine));
  return values;
}

std::vector<Index> random_positions(Index count, Index bound) {
  Engine engine(static_cast<std::uint64_t>(bound));
  std::vector<Index> positions(static_cast<std::size_t>(count));
  for (Index& position : positions)
    position = static_cast<Index>(unit(engine) * static_cast<double>(bound));
  return positions;
}

std::vector<Index> random_offsets(std::string_view distribution, Index items) {
  Engine engine(static_cast<std::uint64_t>(items));
  std::poisson_distribution<Index> poisson(distribution == "poisson_30" ? 30 : 3);
  std::vector<Index> samples(std::size_t{1} << 16U);
  for (Index& sample : samples) sample = distribution == "all_1000" ? 1000 : poisson(engine);

  const bool is_power_law = distribution == "power_law";
  bool owes_huge_list = distribution == "one_huge";
  std::vector<Index> offsets{0};
  while (offsets.back() < items) {
    Index length = is_power_law ? static_cast<Index>(std::pow(1 - unit(engine), -1 / 1.1))
                                : samples[engine() >> 48U];
    if (owes_huge_list && offsets.back() >= items / 4) {
      length = items / 2;
      owes_huge_list = false;
    }
    offsets.push_back(std::min(offsets.back() + length, items));
  }
  return offsets;
}

}  // namespace serrate::bench
