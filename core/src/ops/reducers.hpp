// The reducers on flat columns, and their use along an axis.
#pragma once

#include <functional>

#include "layout/layout.hpp"
#include "serrate/reduce.hpp"

namespace serrate::detail {

/// The numbers to be reduced, in their groups.
struct Groups {
  Segments segments;
  Column values;
  /// No column, if nothing can be missing.
  Column valid;
  /// Each number's position along the axis; no column if that is its position in its group.
  Column places;

  /// How many numbers of each group are not missing.
  [[nodiscard]] Column counts() const;
  /// The values, with `neutral` for those that are missing.
  [[nodiscard]] Column filled(const Column& column, const Column& neutral) const;
};

/// How many flags are set in each list.
Column count_true(const Column& flags, const Segments& segments);

/// `fold` for any dtype. Sums and products of integers are taken in 64 bits.
Column fold_any(abi::Fold kind, const Groups& groups);

/// Gives one item for each group.
using GroupReducer = std::function<Layout(const Groups&)>;

/// @throws AxisError, and TypeError if there are records or strings inside the axis.
Layout reduce_along(const Layout& layout, Axis axis, bool keepdims, const GroupReducer& reducer);

}  // namespace serrate::detail
