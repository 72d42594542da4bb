// Fused expressions over flat arrays.
#include <algorithm>
#include <cmath>
#include <optional>

#include "harness.hpp"
#include "workloads.hpp"

namespace serrate::bench {
namespace {

constexpr Index sample_step = 1009;

/// The mass of two massless particles: nine operations on six inputs.
void time_pair_mass(benchmark::State& state, Device device) {
  const Index items = scaled(Index{1} << 25, device);
  const std::array host{random_reals(items, 5, 100, 1),      random_reals(items, 5, 100, 2),
                        random_reals(items, -2.4F, 2.4F, 3), random_reals(items, -2.4F, 2.4F, 4),
                        random_reals(items, -3.1F, 3.1F, 5), random_reals(items, -3.1F, 3.1F, 6)};
  std::vector<Array> in;
  for (const std::vector<float>& column : host)
    in.push_back(to_backend(from_values(column), device));
  const auto operation = [&] {
    return sqrt(2 * in[0] * in[1] * (cosh(in[2] - in[3]) - cos(in[4] - in[5])));
  };

  const std::vector masses = to_vector<float>(operation());
  for (Index i = 0; i < items; i += sample_step) {
    const double scale = 2.0 * host[0][i] * host[1][i];
    const double squared = scale * (std::cosh(double{host[2][i] - host[3][i]}) -
                                    std::cos(double{host[4][i] - host[5][i]}));
    if (!verify(state,
                std::abs(double{masses[i]} * masses[i] - squared) <= 1e-5 * (squared + scale),
                "pair mass"))
      return;
  }
  time_against_floor(state, device, 7.0 * sizeof(float) * static_cast<double>(items), operation);
}

template <class T>
T chain(T x) {
  for (int step = 0; step < 20; ++step) x = x * 0.75F + 0.5F;
  return x;
}

/// Forty cheap operations on one input, which shows what an instruction costs.
void time_chain(benchmark::State& state, Device device) {
  const std::vector<float> host = random_reals(scaled(Index{1} << 25, device), -100, 100, 7);
  const Array x = to_backend(from_values(host), device);
  const std::vector results = to_vector<float>(chain(x));
  for (std::size_t i = 0; i < host.size(); i += sample_step) {
    if (!verify(state, std::abs(results[i] - chain(host[i])) <= 1e-5F, "chain")) return;
  }
  time_against_floor(state, device, 2.0 * sizeof(float) * static_cast<double>(host.size()),
                     [&] { return chain(x); });
}

/// `x[index]`, which checks every index, beside the same gather once its indexes have passed.
void time_gather(benchmark::State& state, Device device) {
  const Index items = scaled(Index{1} << 26, device);
  const std::vector<float> host = random_reals(items, 0, 1, 8);
  const std::vector<Index> positions = random_positions(items, items);
  const Array x = to_backend(from_values(host), device);
  const Array index = to_backend(from_values(positions), device);
  const auto operation = [&] { return x[index]; };
  const std::vector found = to_vector<float>(operation());
  for (Index i = 0; i < items; i += sample_step) {
    if (!verify(state, found[i] == host[positions[i]], "gather")) return;
  }
  time_against_floor(state, device, 16.0 * static_cast<double>(items), operation);

  // Selecting records checks the indexes once, and gathers a field only when it is asked for.
  const Array selected = zip({{"x", x}})[index];
  synchronize();
  double checked = INFINITY;
  double unchecked = INFINITY;
  for (int round = 0; round < 5; ++round) {
    checked = std::min(checked, seconds_per_call(operation));
    unchecked = std::min(unchecked, seconds_per_call([&] { return selected["x"]; }));
  }
  state.counters["check_cost"] = checked / unchecked - 1;
}

/// The values keep off their bins' edges, so that the check needs no rule for those.
void time_histogram(benchmark::State& state, Device device, bool is_weighted) {
  constexpr Index bins = 50;
  const Index items = scaled(Index{1} << 26, device);
  const std::vector<Index> numbers = random_positions(items, bins);
  const std::vector<float> weights = random_reals(items, 0.5F, 1.5F, 12);
  std::vector<float> values = random_reals(items, 0.1F, 0.9F, 11);
  std::vector<double> expected(static_cast<std::size_t>(bins));
  for (Index i = 0; i < items; ++i) {
    values[i] = (values[i] + static_cast<float>(numbers[i])) / static_cast<float>(bins);
    expected[numbers[i]] += is_weighted ? weights[i] : 1;
  }
  const Array x = to_backend(from_values(values), device);
  std::optional<Array> w;
  if (is_weighted) w = to_backend(from_values(weights), device);
  const auto operation = [&] { return histogram(x, {bins, 0.0, 1.0}, w).counts; };
  const auto found = to_vector<double>(values_astype(operation(), DType::float64));
  const auto is_close = [&](double a, double b) { return std::abs(a - b) <= (w ? 1e-7 * b : 0); };
  if (!verify(state, std::ranges::equal(found, expected, is_close), "histogram")) return;
  time_against_floor(state, device, (w ? 8.0 : 4.0) * static_cast<double>(items), operation);
}

}  // namespace

void add_fusion_benchmarks(Device device) {
  add(device, "pair_mass", &time_pair_mass);
  add(device, "chain_of_40", &time_chain);
  add(device, "gather", &time_gather);
  for (const bool is_weighted : {false, true}) {
    add(device, is_weighted ? "weighted_histogram" : "histogram",
        [=](benchmark::State& state, Device on) { time_histogram(state, on, is_weighted); });
  }
}

}  // namespace serrate::bench
