// Recognising an index that only broadcasts, slices or transposes regular axes.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "graph/recording.hpp"

namespace serrate::detail {

/// The index `offset + sum(digit * stride)`, where the digits are those of the position in a mixed
/// radix.
struct Strides {
  struct Axis {
    Index extent;
    Index stride;
  };

  Index offset = 0;
  /// The innermost first. The extents multiply to the index's size.
  std::vector<Axis> axes{};
};

/// Reads strides off the recorded expressions of indexes.
class StrideFinder {
 public:
  explicit StrideFinder(const Recording& recording) : recording_(&recording) {}

  /// Without axes of extent 1, and with those joined that can be. Nothing for any other index.
  std::optional<Strides> operator()(const Node& index);

 private:
  std::optional<Strides> of(const Node& index, Index size);
  std::optional<Strides> derive(const Node& index, Index size);

  const Recording* recording_;
  std::unordered_map<const Node*, std::optional<Strides>> known_;
};

}  // namespace serrate::detail
