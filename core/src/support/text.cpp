#include "support/text.hpp"

#include <array>
#include <charconv>
#include <cstdlib>

namespace serrate::detail {

std::string real_text(double value) {
  std::array<char, 32> digits{};
  std::string result(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return result.find_first_of(".en") == std::string::npos ? result + ".0" : result;
}

std::string in_quotes(std::string_view value) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string result = "\"";
  for (const char character : value) {
    const auto code = static_cast<unsigned char>(character);
    if (character == '"' || character == '\\') {
      result += {'\\', character};
    } else if (character == '\n') {
      result += "\\n";
    } else if (code < ' ') {
      result += {'\\', 'u', '0', '0', hex[code / hex.size()], hex[code % hex.size()]};
    } else {
      result += character;
    }
  }
  return result + '"';
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

}  // namespace serrate::detail
