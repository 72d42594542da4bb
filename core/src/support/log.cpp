#include "support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "support/text.hpp"

namespace serrate::detail {
namespace {

/// Never destroyed, since streams log while the process exits. It is not in spdlog's registry,
/// which belongs to the user's program.
spdlog::logger& logger() {
  static spdlog::logger* const instance = [] {
    auto* made = new spdlog::logger("serrate", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("[serrate] %l: %v");
    made->set_level(spdlog::level::warn);
    const std::string name = environment("SERRATE_LOG");
    const spdlog::level::level_enum level = spdlog::level::from_str(name);
    if (level != spdlog::level::off || name == "off") {
      made->set_level(level);
    } else if (!name.empty()) {
      made->log(spdlog::level::warn,
                text("SERRATE_LOG is '", name, "'; use trace, debug, info, warn, error or off"));
    }
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum native(LogLevel level) {
  return static_cast<spdlog::level::level_enum>(spdlog::level::trace + static_cast<int>(level));
}

}  // namespace

bool is_logged(LogLevel level) { return logger().should_log(native(level)); }

void log(LogLevel level, const std::string& message) {
  logger().log(native(level), spdlog::string_view_t(message));
}

}  // namespace serrate::detail
