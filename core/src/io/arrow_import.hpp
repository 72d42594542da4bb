// Layouts from Apache Arrow's arrays.
#pragma once

#include <arrow/type_fwd.h>

#include "layout/layout.hpp"

namespace serrate::detail {

/// Copies a table into records, for the current operation.
/// @throws NotImplementedError, naming the column, for a type that serrate lacks.
Layout import_table(const arrow::Table& table);

}  // namespace serrate::detail
