// Joining items of compatible types end to end.
#pragma once

#include <functional>
#include <span>

#include "layout/layout.hpp"

namespace serrate::detail {

/// The items of all `parts`. Numbers are promoted, and an option or a `var` list in any part makes
/// one in the result. Each node keeps the parameters on which the parts agree.
/// @throws NotImplementedError if only a union could hold them.
Layout merge(std::span<const Layout> parts);

/// Makes one column of a column from each part.
using JoinColumns = std::function<Column(std::span<const Column>)>;

/// As `merge`, for parts without lists, with the items in the order that `join` gives them.
Layout merge(std::span<const Layout> parts, const JoinColumns& join);

}  // namespace serrate::detail
