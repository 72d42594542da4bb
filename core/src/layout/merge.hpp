// Joining items of compatible types end to end.
#pragma once

#include <span>

#include "layout/layout.hpp"

namespace serrate::detail {

/// The items of all `parts`. Numbers are promoted, and an option or a `var` list in any part makes
/// one in the result. Each node keeps the parameters on which the parts agree.
/// @throws NotImplementedError if only a union could hold them.
Layout merge(std::span<const Layout> parts);

}  // namespace serrate::detail
