#pragma once

#include <chrono>

#include "serrate/dtype.hpp"

namespace serrate::detail {

/// One line on standard error, which is redrawn a few times a second.
class ProgressBar {
 public:
  explicit ProgressBar(Index total_rows);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Draws the last state, and ends the line.
  ~ProgressBar();

  void advance_to(Index rows);

 private:
  void draw();

  Index total_;
  Index done_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point drawn_;
};

}  // namespace serrate::detail
