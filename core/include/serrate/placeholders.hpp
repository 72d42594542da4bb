// Arrays whose items are put in later: columns that are not yet read, and results that are computed
// on the items alone.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serrate/array.hpp"

namespace serrate {

/// Records whose name starts with this are placeholders. Each holds its position in another array,
/// so selections and combinations can be made before that array exists.
inline constexpr std::string_view placeholder_prefix = "serrate.placeholder:";

/// Gives the placeholders that have no field yet their positions, from 0. The positions take no
/// memory. The placeholders must not have been selected from.
[[nodiscard]] Array number_placeholders(const Array& array, CallSite where = Here::current());

/// The names of the placeholders at any depth, each once.
[[nodiscard]] std::vector<std::string> placeholder_names(const Array& array);

/// Replaces the placeholders that have these names by the items that they stand for.
/// @throws ValueError if an array has fewer items than its placeholders had at first.
[[nodiscard]] Array substitute(const Array& array, const std::map<std::string, Array>& items,
                               CallSite where = Here::current());

/// Arrays that have been broadcast, and taken out of their lists and options.
struct Separated {
  /// The common lists and options, around placeholders.
  Array frame;
  /// The items of each array, all equally many. Those under a missing value have no meaning.
  std::vector<Array> items;
};

/// Separates the items at `axis` from what is around them; by default, the innermost items.
///
///     const auto [frame, items] = separate(std::array{muons, jets});
///     const Array sums = rejoin(frame, add_vectors(items[0], items[1]));
///
/// @throws AxisError if an array has no such axis.
[[nodiscard]] Separated separate(std::span<const Array> arrays, std::optional<int> axis = {},
                                 CallSite where = Here::current());

/// Puts `items` into a frame from `separate`.
/// @throws ValueError if they are not as many as those that were taken out.
[[nodiscard]] Array rejoin(const Array& frame, const Array& items,
                           CallSite where = Here::current());

}  // namespace serrate
