// Layouts with columns that a `Source` has yet to give, and which another stream can take from
// there.
#pragma once

#include <functional>
#include <vector>

#include "layout/layout.hpp"

namespace serrate::detail {

/// Whether a column comes straight from a source that still exists.
bool has_sourced_columns(const Layout& layout);

/// The layout for the current operation's stream, which fetches the sourced columns and sizes by
/// itself. `import` gives each other column with its new size. The sizes that only the layout's own
/// worker can resolve are appended to `foreign_sizes`.
Layout with_own_sources(const Layout& layout,
                        const std::function<Column(const Column&, const Size&)>& import,
                        std::vector<Size>& foreign_sizes);

}  // namespace serrate::detail
