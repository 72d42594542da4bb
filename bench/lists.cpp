// Operations on each list, over five distributions of lengths.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>

#include "harness.hpp"
#include "peers/cub.hpp"
#include "workloads.hpp"

namespace serrate::bench {
namespace {

struct Lists {
  std::string name;
  std::vector<float> values;
  std::vector<Index> offsets;
  Array array;

  [[nodiscard]] Index count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::span<const float> operator[](Index list) const {
    return {values.data() + offsets[list], values.data() + offsets[list + 1]};
  }
  /// Reading the items and offsets, and writing so much for each item and for each list.
  [[nodiscard]] double bytes(double per_item, double per_list) const {
    return (4 + per_item) * static_cast<double>(values.size()) +
           (8 + per_list) * static_cast<double>(count());
  }
};

/// Benchmarks of one distribution run in a row, so only the last is kept.
const Lists& lists_of(std::string_view distribution, Device device) {
  static Lists lists;
  const std::string name = to_string(device) + std::string(distribution);
  if (lists.name == name) return lists;
  const Index items = scaled(Index{1} << 28, device);
  if (std::ssize(lists.values) != items) lists.values = random_reals(items, 0, 1, 1);
  lists.offsets = random_offsets(distribution, items);
  lists.array = to_backend(from_offsets(lists.offsets, from_values(lists.values)), device);
  lists.name = name;
  return lists;
}

/// Checks a sample of the lists, the longest among them.
template <class Holds>
bool holds_for_lists(const Lists& lists, const Holds& holds) {
  Index longest = 0;
  for (Index list = 0; list < lists.count(); ++list) {
    if (lists[list].size() > lists[longest].size()) longest = list;
    if (list % 97 == 0 && !holds(list)) return false;
  }
  return holds(longest);
}

/// The numbers of a result, read without a second copy.
template <class T>
std::shared_ptr<const T[]> numbers_of(const Array& flat) {
  return std::static_pointer_cast<const T[]>(to_dense(flat).data);
}

bool is_close(double found, double expected) {
  return std::abs(found - expected) <= 1e-5 * std::abs(expected) + 1e-6;
}

double total(std::span<const float> items) {
  return std::accumulate(items.begin(), items.end(), 0.0);
}

/// Times an operation, and on an NVIDIA GPU also CUB's; `cub_ratio` is above 1 if that is slower.
void time_beside_cub(benchmark::State& state, Device device, const Lists& lists, CubOperation peer,
                     double least_bytes, const std::function<Array()>& operation) {
  const double seconds = time_against_floor(state, device, least_bytes, operation);
  if constexpr (has_cub) {
    if (device != Device(Device::Kind::cuda)) return;
    state.counters["cub_ratio"] = seconds_with_cub(peer, lists.values, lists.offsets) / seconds;
  }
}

void time_sum(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return sum(lists.array, 1); };
  const auto sums = numbers_of<float>(operation());
  if (!verify(state,
              holds_for_lists(lists, [&](Index i) { return is_close(sums[i], total(lists[i])); }),
              "sum"))
    return;
  time_beside_cub(state, device, lists, CubOperation::sum, lists.bytes(0, 4), operation);
}

void time_max(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return max(lists.array, 1, {.mask_identity = false}); };
  const auto found = numbers_of<float>(operation());
  const auto holds = [&](Index i) {
    return lists[i].empty() || found[i] == std::ranges::max(lists[i]);
  };
  if (verify(state, holds_for_lists(lists, holds), "max"))
    time_beside_cub(state, device, lists, CubOperation::max, lists.bytes(0, 4), operation);
}

void time_argmax(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return argmax(lists.array, 1, {.mask_identity = false}); };
  const auto found = numbers_of<Index>(operation());
  const auto holds = [&](Index i) {
    return found[i] ==
           (lists[i].empty() ? -1 : std::ranges::max_element(lists[i]) - lists[i].begin());
  };
  if (verify(state, holds_for_lists(lists, holds), "argmax"))
    time_beside_cub(state, device, lists, CubOperation::argmax, lists.bytes(0, 8), operation);
}

void time_mask(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return lists.array[lists.array > 0.5F]; };
  const auto counts = numbers_of<Index>(num(operation()));
  const auto sums = numbers_of<float>(sum(operation(), 1));
  const auto holds = [&](Index i) {
    std::vector<float> kept;
    std::ranges::copy_if(lists[i], std::back_inserter(kept),
                         [](float value) { return value > 0.5F; });
    return counts[i] == std::ssize(kept) && is_close(sums[i], total(kept));
  };
  if (verify(state, holds_for_lists(lists, holds), "mask"))
    time_against_floor(state, device, lists.bytes(2, 8), operation);
}

void time_broadcast(benchmark::State& state, Device device, const Lists& lists) {
  const std::vector<float> weights = random_reals(lists.count(), 1, 2, 2);
  const Array on_device = to_backend(from_values(weights), device);
  const auto operation = [&] { return lists.array * on_device; };
  const auto products = numbers_of<float>(flatten(operation()));
  const auto holds = [&](Index i) {
    return std::ranges::equal(
        lists[i], std::span(products.get() + lists.offsets[i], lists[i].size()),
        [&](float value, float product) { return value * weights[i] == product; });
  };
  if (verify(state, holds_for_lists(lists, holds), "broadcast"))
    time_against_floor(state, device, lists.bytes(4, 4), operation);
}

void time_cumsum(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return cumsum(lists.array); };
  const auto sums = numbers_of<float>(flatten(operation()));
  const auto holds = [&](Index i) {
    double running = 0;
    const float* found = sums.get() + lists.offsets[i];
    return std::ranges::all_of(lists[i],
                               [&](float value) { return is_close(*found++, running += value); });
  };
  if (verify(state, holds_for_lists(lists, holds), "cumsum"))
    time_against_floor(state, device, lists.bytes(4, 0), operation);
}

void time_sort(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return sort(lists.array); };
  const auto sorted = numbers_of<float>(flatten(operation()));
  const auto holds = [&](Index i) {
    const std::span found(sorted.get() + lists.offsets[i], lists[i].size());
    return std::ranges::is_sorted(found) &&
           std::abs(total(found) - total(lists[i])) <= 1e-9 * total(found);
  };
  if (verify(state, holds_for_lists(lists, holds), "sort"))
    time_beside_cub(state, device, lists, CubOperation::sort, lists.bytes(4, 0), operation);
}

/// Times an operation that is made of several primitives; `sum_ratio` is its time over a sum's.
void time_beside_sum(benchmark::State& state, Device device, const Lists& lists, double least_bytes,
                     const std::function<Array()>& operation) {
  const double seconds = time_against_floor(state, device, least_bytes, operation);
  double sum_seconds = INFINITY;
  for (int round = 0; round < 3; ++round)
    sum_seconds = std::min(sum_seconds, seconds_per_call([&] { return sum(lists.array, 1); }));
  state.counters["sum_ratio"] = seconds / sum_seconds;
}

void time_mean(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return mean(lists.array, 1); };
  const auto means = numbers_of<double>(operation());
  const auto holds = [&](Index i) {
    const auto count = static_cast<double>(lists[i].size());
    return count == 0 ? std::isnan(means[i]) : is_close(means[i], total(lists[i]) / count);
  };
  if (verify(state, holds_for_lists(lists, holds), "mean"))
    time_beside_sum(state, device, lists, lists.bytes(0, 8), operation);
}

void time_softmax(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return softmax(lists.array); };
  const auto shares = numbers_of<float>(flatten(operation()));
  const auto holds = [&](Index i) {
    double whole = 0;
    for (const float value : lists[i]) whole += std::exp(value);
    const float* found = shares.get() + lists.offsets[i];
    return std::ranges::all_of(
        lists[i], [&](float value) { return is_close(*found++, std::exp(value) / whole); });
  };
  if (verify(state, holds_for_lists(lists, holds), "softmax"))
    time_beside_sum(state, device, lists, lists.bytes(4, 0), operation);
}

void time_top_two(benchmark::State& state, Device device, const Lists& lists) {
  const auto operation = [&] { return top_k(lists.array, 2); };
  const auto found = numbers_of<float>(flatten(operation()));
  std::vector<Index> starts{0};
  for (Index i = 0; i < lists.count(); ++i)
    starts.push_back(starts.back() + std::min<Index>(std::ssize(lists[i]), 2));
  const auto holds = [&](Index i) {
    std::vector<float> best(starts[i + 1] - starts[i]);
    std::ranges::partial_sort_copy(lists[i], best, std::greater());
    return std::ranges::equal(best, std::span(found.get() + starts[i], best.size()));
  };
  const double least_bytes = lists.bytes(0, 8) + 4 * static_cast<double>(starts.back());
  if (verify(state, holds_for_lists(lists, holds), "top_k"))
    time_beside_sum(state, device, lists, least_bytes, operation);
}

}  // namespace

void add_list_benchmarks(Device device) {
  using Timer = void (*)(benchmark::State&, Device, const Lists&);
  for (const std::string_view distribution : distributions) {
    const auto add_timer = [&](const std::string& name, Timer timer) {
      add(device, name + "/" + std::string(distribution), [=](benchmark::State& state, Device on) {
        timer(state, on, lists_of(distribution, on));
      });
    };
    add_timer("sum", &time_sum);
    add_timer("max", &time_max);
    add_timer("argmax", &time_argmax);
    add_timer("mask", &time_mask);
    add_timer("broadcast", &time_broadcast);
    add_timer("cumsum", &time_cumsum);
    add_timer("sort", &time_sort);
    if (distribution != "poisson_3") continue;
    add_timer("mean", &time_mean);
    add_timer("softmax", &time_softmax);
    add_timer("top_2", &time_top_two);
  }
}

}  // namespace serrate::bench
