#include "support/trace.hpp"

#include <fstream>
#include <mutex>

#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

/// Events go straight to the file, so a long run needs no memory for them.
struct TraceFile {
  std::mutex mutex;
  std::ofstream out;
  Clock::time_point origin = Clock::now();
  int tracks = 0;

  void write(const std::string& event) {
    const std::scoped_lock lock(mutex);
    out << ",\n" << event;
  }
};

TraceFile* file() {
  static TraceFile* const instance = []() -> TraceFile* {
    const std::string path = environment("SERRATE_TRACE");
    if (path.empty()) return nullptr;
    std::ofstream out(path);
    if (!out) {
      log(LogLevel::warn, text("SERRATE_TRACE: cannot write to ", path));
      return nullptr;
    }
    out << R"([{"ph":"M","pid":1,"name":"process_name","args":{"name":"serrate"}})";
    auto* made = new TraceFile;
    made->out = std::move(out);
    return made;
  }();
  return instance;
}

thread_local int thread_track = 0;

std::string microseconds(Clock::duration duration) {
  return real_text(std::chrono::duration<double, std::micro>(duration).count());
}

}  // namespace

bool is_tracing() { return file() != nullptr; }

int add_trace_track(const std::string& name) {
  if (!is_tracing()) return 0;
  std::unique_lock lock(file()->mutex);
  const int track = ++file()->tracks;
  lock.unlock();
  file()->write(text(R"({"ph":"M","pid":1,"tid":)", track,
                     R"(,"name":"thread_name","args":{"name":)", in_quotes(name), "}}"));
  return track;
}

void name_thread_track(const std::string& name) { thread_track = add_trace_track(name); }

void add_trace_event(int track, const TraceEvent& event, Clock::time_point begin,
                     Clock::time_point end) {
  file()->write(text(R"({"ph":"X","pid":1,"tid":)", track, R"(,"name":)", in_quotes(event.name),
                     R"(,"cat":)", in_quotes(event.category), R"(,"ts":)",
                     microseconds(begin - file()->origin), R"(,"dur":)", microseconds(end - begin),
                     R"(,"args":{"line":)", in_quotes(describe(event.site)), "}}"));
}

void finish_trace() {
  if (!is_tracing()) return;
  const std::scoped_lock lock(file()->mutex);
  file()->out << "]\n";
  file()->out.close();
}

void TraceSpan::end() const {
  if (thread_track == 0) name_thread_track("caller");
  add_trace_event(thread_track, event_, begin_, Clock::now());
}

}  // namespace serrate::detail
