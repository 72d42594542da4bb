// The depth of a Parquet file's schema, found before Arrow builds it by a recursion with no bound.
#pragma once

#include <string_view>

namespace serrate::detail {

/// Whether the schema in `footer`, a FileMetaData in Thrift's compact protocol, has more than
/// `levels` groups inside one another. False if it is malformed, which Arrow then reports.
bool is_schema_deeper_than(std::string_view footer, std::size_t levels);

}  // namespace serrate::detail
