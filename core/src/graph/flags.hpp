// Counting the flags of a boolean column.
#pragma once

#include "graph/segments.hpp"

namespace serrate::detail {

/// How many flags are set in each list.
Column count_true(const Column& flags, const Segments& segments);

/// Whether every flag is set, as a uniform value.
Column all_true(const Column& flags);

}  // namespace serrate::detail
