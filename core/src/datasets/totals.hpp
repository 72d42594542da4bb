// Combining the results of chunks, or of processes.
#pragma once

#include <vector>

#include "serrate/accumulate.hpp"

namespace serrate::detail {

class Totals {
 public:
  explicit Totals(CallSite where) : where_(where) {}

  /// Does not wait.
  /// @throws TypeError for a result that cannot be combined, and ValueError for results that do not
  /// match the earlier ones.
  void add(const std::vector<Partial>& results);

  [[nodiscard]] const std::vector<Partial>& partials() const { return partials_; }

 private:
  CallSite where_;
  bool is_started_ = false;
  std::vector<Partial> partials_;
  std::vector<std::vector<Index>> shapes_;
};

std::vector<Array> values_of(const std::vector<Partial>& partials);

}  // namespace serrate::detail
