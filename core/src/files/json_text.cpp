#include "files/json_text.hpp"

#include <simdjson.h>

#include <algorithm>

#include "support/text.hpp"

namespace serrate::detail {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }

}  // namespace

std::string line_and_column(std::string_view text, std::size_t position) {
  const std::string_view before = text.substr(0, position);
  const char ending = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  const std::string_view line = before.substr(before.rfind(ending) + 1);
  return detail::text("line ", std::ranges::count(before, ending) + 1, ", column ",
                      std::ranges::count_if(line, &starts_character) + 1);
}

std::size_t value_size(std::string_view text) {
  if (text.substr(0, 1).find_first_of("[{\"") != 0)
    return std::min(text.find_first_of(" \t\r\n"), text.size());
  std::size_t depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char character = text[i];
    if (character == '"') {
      is_in_string = !is_in_string;
    } else if (!is_in_string) {
      depth += character == '[' || character == '{' ? 1 : 0;
      depth -= character == ']' || character == '}' ? 1 : 0;
    } else if (character == '\\') {
      ++i;
    } else if (character == '\n') {
      return i;
    }
    if (depth == 0 && !is_in_string) return i + 1;
  }
  return std::min(text.find('\n'), text.size());
}

std::size_t find_bad_utf8(std::string_view text) {
  for (std::size_t start = 0, stop = 0; start < text.size(); start = stop) {
    for (++stop; stop < text.size() && !starts_character(text[stop]);) ++stop;
    if (!simdjson::validate_utf8(text.data() + start, stop - start)) return start;
  }
  return 0;
}

std::size_t find_bad_string(std::string_view text) {
  std::size_t opening = 0;
  bool is_inside = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_inside && static_cast<unsigned char>(text[i]) < ' ') return i;
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      is_inside = !is_inside;
      if (is_inside) opening = i;
    }
  }
  return opening;
}

}  // namespace serrate::detail
