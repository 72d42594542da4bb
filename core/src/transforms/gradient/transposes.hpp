// The gradient rules of the nodes that move items. Each adds up, for an item of the source, the
// adjoints of its copies. The order of every sum is fixed, and none uses an atomic.
#pragma once

#include <map>
#include <tuple>

#include "transforms/gradient/adjoint.hpp"
#include "transforms/gradient/strides.hpp"

namespace serrate::detail {

/// For one value that was repeated `copies` times. The result is uniform.
Adjoint through_repetition(const Adjoint& adjoint, const Size& copies);

/// For the `count` items from `start` of a source of `size` items.
Adjoint through_slice(const Adjoint& adjoint, const Column& start, const Size& count,
                      const Size& size);

/// For gathers, by the cheapest way that the recorded expression of the index allows.
class Transposer {
 public:
  explicit Transposer(const Recording& recording)
      : recording_(&recording), strides_of_(recording) {}

  /// For the items at `index` of a source of `size` items.
  Adjoint operator()(const Adjoint& adjoint, const Column& index, const Size& size);

  /// For each item of the source of an index with strides: where its copy lies once the broadcast
  /// axes are summed, and whether it has one.
  struct Inverse {
    Strides strides;
    Column positions;
    Column inside;
  };

 private:
  const std::optional<Inverse>& inverse_of(const Node& index, const Size& size);

  const Recording* recording_;
  StrideFinder strides_of_;
  /// By the index and the size, since sibling branches share them.
  std::map<std::tuple<std::uint64_t, Index, std::uint64_t>, std::optional<Inverse>> inverses_;
};

}  // namespace serrate::detail
