// Pairs and larger groups of items. A result refers to its inputs and copies no field. More groups
// than the device could hold raise MemoryError, with their number, at a read.
#pragma once

#include <string>
#include <vector>

#include "serrate/records.hpp"

namespace serrate {

struct CombinationOptions {
  int axis = 1;
  /// Lets a group hold an item more than once.
  bool replacement = false;
  /// Names for the `n` fields; without them the groups are tuples.
  std::vector<std::string> fields{};
  std::string with_name{};
  /// Of the groups.
  NodeParameters parameters{};
};

/// Every group of `n` items of each list, in lexicographic order.
///
///     combinations([[1, 2, 3], [4]], 2)  ->  [[(1, 2), (1, 3), (2, 3)], []]
[[nodiscard]] Array combinations(const Array& array, int n, const CombinationOptions& options = {},
                                 CallSite where = Here::current());

/// As `combinations`, with the items' positions in their lists.
[[nodiscard]] Array argcombinations(const Array& array, int n,
                                    const CombinationOptions& options = {},
                                    CallSite where = Here::current());

struct CartesianOptions {
  int axis = 1;
  /// Groups the result by the items of every input but the last.
  bool nested = false;
  /// Groups it by the items of these inputs only, given by position.
  std::vector<int> nested_after{};
  std::string with_name{};
  /// Of the groups.
  NodeParameters parameters{};
};

/// Every way to take one item from each of the corresponding lists. An input that has one item for
/// each list counts as lists of one.
///
///     cartesian({[[1, 2]], [[3, 4]]})  ->  [[(1, 3), (1, 4), (2, 3), (2, 4)]]
[[nodiscard]] Array cartesian(const Columns& arrays, const CartesianOptions& options = {},
                              CallSite where = Here::current());

/// As `cartesian`, with the items' positions in their lists.
[[nodiscard]] Array argcartesian(const Columns& arrays, const CartesianOptions& options = {},
                                 CallSite where = Here::current());

}  // namespace serrate
