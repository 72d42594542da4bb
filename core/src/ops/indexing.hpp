// Taking items from one dimension: by position, by range, and by jagged arrays.
#pragma once

#include <functional>

#include "layout/layout.hpp"
#include "serrate/slice.hpp"

namespace serrate::detail {

/// Integers of any dtype as int64 positions.
/// @throws TypeError for reals.
Column as_positions(const Leaf& leaf);

/// The positions, among all the items, of item `index` of list `lists`. A negative index counts
/// from the end, and one that is out of range where `live` holds is an error.
Column checked_positions(const Segments& segments, const Column& lists, const Column& index,
                         const Column& live, int depth);

/// What a range keeps of each list.
struct Kept {
  Segments segments;
  Column positions;
};
Kept keep_range(const Segments& segments, const Range& range);

/// Indexes `layout` with a jagged array of booleans or positions of the same length. `rest` is
/// applied to the items that are selected, which lie at the given depth.
using Continue = std::function<Layout(const Layout& items, const Column& live, int depth)>;
Layout take_jagged(const Layout& layout, const Layout& index, const Column& live, int depth,
                   const Continue& rest);

[[noreturn]] void refuse_too_many_indexes(int depth);

}  // namespace serrate::detail
