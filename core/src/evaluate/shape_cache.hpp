// The plans of the last few graphs, by their shapes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace serrate::detail {

/// All of a graph that a plan depends on.
using Shape = std::vector<std::uint64_t>;

template <class Plan>
class ShapeCache {
 public:
  /// Null if there is none.
  std::shared_ptr<Plan> find(const Shape& shape) {
    const auto found = std::ranges::find(entries_, shape, &Entry::shape);
    if (found == entries_.end()) return nullptr;
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front().plan;
  }

  void add(Shape shape, std::shared_ptr<Plan> plan) {
    constexpr std::size_t most_plans = 16;
    constexpr std::size_t most_words = std::size_t{1} << 22U;
    entries_.insert(entries_.begin(), {std::move(shape), std::move(plan)});
    std::size_t words = 0;
    const auto excess = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return (words += entry.shape.size()) > most_words; });
    entries_.resize(std::min<std::size_t>(excess - entries_.begin(), most_plans));
  }

 private:
  struct Entry {
    Shape shape;
    std::shared_ptr<Plan> plan;
  };

  /// The most recently used first.
  std::vector<Entry> entries_;
};

}  // namespace serrate::detail
