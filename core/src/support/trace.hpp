// The timeline that SERRATE_TRACE=file asks for, in the JSON format that Perfetto opens.
#pragma once

#include <chrono>
#include <string>

#include "serrate/call_site.hpp"

namespace serrate::detail {

using Clock = std::chrono::steady_clock;

bool is_tracing();

/// Adds a row to the timeline, and returns its number.
int add_trace_track(const std::string& name);

/// Names the calling thread's row; one that is never named is a caller's.
void name_thread_track(const std::string& name);

struct TraceEvent {
  const char* name;
  const char* category;
  CallSite site;
};

void add_trace_event(int track, const TraceEvent& event, Clock::time_point begin,
                     Clock::time_point end);

/// Completes the file.
void finish_trace();

/// An event on the calling thread's row, for as long as this lasts.
class TraceSpan {
 public:
  explicit TraceSpan(TraceEvent event) : event_(event), active_(is_tracing()) {
    if (active_) begin_ = Clock::now();
  }
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan() {
    if (active_) end();
  }

 private:
  void end() const;

  TraceEvent event_;
  bool active_;
  Clock::time_point begin_;
};

}  // namespace serrate::detail
