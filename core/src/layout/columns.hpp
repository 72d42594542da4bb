// Visiting and replacing all the columns and sizes of a layout.
#pragma once

#include <functional>
#include <vector>

#include "layout/layout.hpp"

namespace serrate::detail {

/// The layout with every deferred selection of records applied to its fields.
Layout packed(const Layout& layout);

/// Appends the distinct columns, and the sizes that are not known. A mask that is constant is left
/// out, since it needs no memory.
void list_parts(const Layout& layout, std::vector<Column>& columns, std::vector<Size>& sizes);

/// Replaces each column, given with its number in `list_parts`, and each size.
Layout replace_parts(const Layout& layout,
                     const std::function<Column(const Column&, std::size_t)>& column,
                     const std::function<Size(const Size&)>& size);

/// Whether every column was born in memory and every size is known, so that no worker is needed.
bool is_resident(const Layout& layout);

/// The same type, with columns that depend on nothing and must not be evaluated.
Layout hollow(const Layout& layout);

/// Keeps later operations from being given the nodes of these values; see `Node::shareable`.
void stop_sharing_values(const Layout& layout);

}  // namespace serrate::detail
