// Lists whose lengths cross the edges of the kernels' chunks and tiles, and plain loops over them.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "support.hpp"

namespace serrate::testing {

template <class T>
using Lists = std::vector<std::vector<T>>;

/// Lengths on both sides of every edge, one huge list among tiny ones, and long runs of empty ones.
inline std::vector<Index> edge_lengths() {
  std::vector<Index> lengths(2500, 0);
  for (const Index edge : {1, 15, 32, 128, 165, 225, 1920, 2048, 3840}) {
    lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  }
  for (Index i = 0; i < 1500; ++i) lengths.push_back(i == 700 ? 70'000 : i % 4);
  lengths.insert(lengths.end(), 2500, 0);
  return lengths;
}

/// Whole numbers from `low` to `high`, so that sums are exact in any order.
template <class T>
Lists<T> random_lists(int low, int high, unsigned seed = 1,
                      const std::vector<Index>& lengths = edge_lengths()) {
  std::mt19937 engine(seed);
  std::uniform_int_distribution<int> draw(low, high);
  Lists<T> lists;
  for (const Index length : lengths) {
    std::vector<T>& list = lists.emplace_back();
    for (Index i = 0; i < length; ++i) list.push_back(static_cast<T>(draw(engine)));
  }
  return lists;
}

template <class T>
std::vector<T> joined(const Lists<T>& lists) {
  std::vector<T> items;
  for (const std::vector<T>& list : lists) items.insert(items.end(), list.begin(), list.end());
  return items;
}

template <Number T>
Array on(Device device, const Lists<T>& lists) {
  std::vector<Index> offsets{0};
  for (const std::vector<T>& list : lists) offsets.push_back(offsets.back() + std::ssize(list));
  return from_offsets(offsets, on(device, joined(lists)));
}

/// What `function` gives for a copy of each list.
template <class T, class Function>
auto for_each_list(const Lists<T>& lists, const Function& function) {
  std::vector<decltype(function(std::vector<T>()))> results;
  for (const std::vector<T>& list : lists) results.push_back(function(list));
  return results;
}

/// For each position, the items that the lists have there.
template <class T>
Lists<T> transposed(const Lists<T>& lists) {
  Lists<T> columns;
  for (const std::vector<T>& list : lists) {
    columns.resize(std::max(columns.size(), list.size()));
    for (std::size_t i = 0; i < list.size(); ++i) columns[i].push_back(list[i]);
  }
  return columns;
}

/// The first position at which `array` is not as expected, or -1. Whole arrays are too long to
/// show.
template <class T>
Index first_difference(const Array& array, const std::vector<T>& expected) {
  const std::vector<T> found = to_vector<T>(array);
  return found == expected ? -1 : std::ranges::mismatch(found, expected).in1 - found.begin();
}

}  // namespace serrate::testing
