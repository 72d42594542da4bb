// Arrow's view types, which only the host can rewrite as something that serrate takes.
#pragma once

#include <utility>

#include "interchange/arrow_node.hpp"

namespace serrate::detail {

/// The offsets and the characters of an array of string views.
std::pair<FormBuffer, FormBuffer> unpack_string_views(const ArrowNode& node);

/// The starts and the stops of an array of list views.
std::pair<FormBuffer, FormBuffer> unpack_list_views(const ArrowNode& node, DType index_type);

}  // namespace serrate::detail
