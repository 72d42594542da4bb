// What one rank tells the others at the end of a collective.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "serrate/accumulate.hpp"
#include "serrate/error.hpp"

namespace serrate::detail {

struct Report {
  std::optional<ErrorFacts> failure{};
  /// The size of the data set as this rank saw it, on which all must agree.
  std::string data_set{};
  std::vector<Partial> results{};
};

/// Reads the results. The ranks share one byte order and one release of serrate.
std::string encode(const Report& report, CallSite where);

/// The results are on the CPU.
/// @throws ValueError if `bytes` are no report.
Report decode(std::string_view bytes, CallSite where);

}  // namespace serrate::detail
