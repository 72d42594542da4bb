// Building messages.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "serrate/call_site.hpp"

namespace serrate::detail {

/// Joins strings and integers.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string result;
  const auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      result += std::to_string(part);
    } else {
      result += std::string_view(part);
    }
  };
  (add(parts), ...);
  return result;
}

/// "1 list", "2 lists".
inline std::string counted(long long count, std::string_view noun) {
  return text(count, " ", noun, count == 1 ? "" : "s");
}

inline std::string describe(CallSite site) {
  return site.file != nullptr ? text(site.file, ":", site.line) : "an unknown line";
}

/// The shortest digits that give back `value`.
std::string real_text(double value);

/// `value` as a JSON string.
std::string in_quotes(std::string_view value);

/// The value of an environment variable, or an empty string.
std::string environment(const char* name);

}  // namespace serrate::detail
