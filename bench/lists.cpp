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

}  // namespace

void add_list_benchmarks(Device device) {
  using Timer = void (*)(benchmark::State&, Device, const Lists&);
  const std::initializer_list<std::pair<std::string, Timer>> timers{{"sum", &time_sum},
                                                                    {"max", &time_max},
                                                                    {"argmax", &time_argmax},
                                                                    {"mask", &time_mask},
                                                                    {"broadcast", &time_broadcast},
                                                                    {"cumsum", &time_cumsum},
                                                                    {"sort", &time_sort}};
  for (const std::string_view distribution : distributions) {
    for (const auto& [name, timer] : timers) {
      add(device, name + "/" + std::string(distribution),
          [distribution, run = timer](benchmark::State& state, Device on) {
            run(state, on, lists_of(distribution, on));
          });
    }
  }
}

}  // namespace serrate::bench
