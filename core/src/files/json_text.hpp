// Places in JSON text, which simdjson does not give.
#pragma once

#include <string>
#include <string_view>

namespace serrate::detail {

/// "line 3, column 14" for the byte at `position`. Both count from 1, and columns in characters.
std::string line_and_column(std::string_view text, std::size_t position);

/// The size of the value that `text` starts with. One whose brackets or quotes are never closed
/// ends with its first line, so that the error is placed there.
std::size_t value_size(std::string_view text);

/// The first byte that is not UTF-8.
std::size_t find_bad_utf8(std::string_view text);

/// The first control character inside a string, or else the quote that opens the last one.
std::size_t find_bad_string(std::string_view text);

}  // namespace serrate::detail
