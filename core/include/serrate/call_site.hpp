#pragma once

#include <source_location>

namespace serrate {

/// `Here::current()`, as a default argument, is the caller's line.
using Here = std::source_location;

/// The line of the user's program that made a call, for errors that arrive later. A function that
/// wraps serrate's can take one and pass it on, so that errors name its own caller.
struct CallSite {
  /// A string that lasts as long as the program, or null if the place is not known.
  const char* file = nullptr;
  int line = 0;

  constexpr CallSite() = default;
  constexpr CallSite(const char* file_name, int line_number) : file(file_name), line(line_number) {}
  constexpr CallSite(const Here& location)
      : file(location.file_name()), line(static_cast<int>(location.line())) {}
};

}  // namespace serrate
