// Arrow's C structures as a form.
#pragma once

#include <memory>

#include "interchange/arrow_c.hpp"
#include "interchange/column_choice.hpp"
#include "interchange/form.hpp"

namespace serrate::detail {

/// Describes the chosen columns of `array`, which is on the current operation's device. Without an
/// `array` it has no items, and without an `owner` its buffers are to be copied. Like a table, the
/// result is an option only if it has nulls, and a lone column without a name stands for itself.
/// @throws NotImplementedError, naming the column, for a type that serrate lacks, and ValueError if
/// the structures contradict one another.
Form arrow_form(const ArrowSchema& schema, const ArrowArray* array,
                const std::shared_ptr<const void>& owner, ColumnChoice& columns);

}  // namespace serrate::detail
