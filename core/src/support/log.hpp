// Messages on standard error, at the level that SERRATE_LOG names.
#pragma once

#include <cstdint>
#include <string>

namespace serrate::detail {

/// `debug` names every wait of a caller, and `trace` every launch too.
enum class LogLevel : std::uint8_t { trace, debug, info, warn, error };

bool is_logged(LogLevel level);
void log(LogLevel level, const std::string& message);

}  // namespace serrate::detail
