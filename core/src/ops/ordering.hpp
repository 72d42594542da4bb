// The one order of numbers, strings and missing values, as int64 keys.
#pragma once

#include "layout/regroup.hpp"
#include "serrate/sort.hpp"

namespace serrate::detail {

/// Keys that ascend as numbers or strings do in that order. Those of strings compare only with
/// each other.
/// @throws TypeError for any other items.
Column order_keys(const Layout& items, Order order, const char* taker);

/// The positions among all the items that sort each group.
Column sorted_positions(const Grouped& groups, Order order, const char* taker);

}  // namespace serrate::detail
