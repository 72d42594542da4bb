#include "datasets/progress_bar.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

#include "support/text.hpp"

namespace serrate::detail {
namespace {

using Clock = std::chrono::steady_clock;

std::string minutes_and_seconds(double seconds) {
  const auto whole = static_cast<Index>(std::min(seconds, 1e9));
  return text(whole / 60, whole % 60 < 10 ? ":0" : ":", whole % 60);
}

void print(const std::string& line) { static_cast<void>(std::fputs(line.c_str(), stderr)); }

}  // namespace

ProgressBar::ProgressBar(Index total_rows) : total_(total_rows) { draw(); }

ProgressBar::~ProgressBar() {
  draw();
  print("\n");
}

void ProgressBar::advance_to(Index rows) {
  done_ = std::max(done_, rows);
  // A stream file does not say how many rows it has.
  total_ = std::max(total_, done_);
  if (Clock::now() - drawn_ > std::chrono::milliseconds(100)) draw();
}

void ProgressBar::draw() {
  constexpr std::size_t width = 24;
  drawn_ = Clock::now();
  const double share = total_ > 0 ? static_cast<double>(done_) / static_cast<double>(total_) : 0;
  const double seconds = std::chrono::duration<double>(drawn_ - started_).count();
  std::string bar(static_cast<std::size_t>(share * width), '#');
  bar.resize(width, '.');
  const bool is_under_way = share > 0 && share < 1;
  print(
      text("\r[", bar, "] ", static_cast<int>(100 * share), "% of ", counted(total_, "row"), ", ",
           minutes_and_seconds(seconds),
           is_under_way ? text(", ", minutes_and_seconds(seconds / share - seconds), " left") : "",
           "\033[K"));
}

}  // namespace serrate::detail
