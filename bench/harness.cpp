#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <future>
#include <map>
#include <utility>
#include <vector>

namespace serrate::bench {
namespace {

bool failed = false;

}  // namespace

void add(Device device, const std::string& name, Benchmark function, benchmark::TimeUnit unit) {
  benchmark::RegisterBenchmark(
      to_string(device) + "/" + name,
      [device, run = std::move(function)](benchmark::State& state) { run(state, device); })
      ->UseManualTime()
      ->Unit(unit)
      ->Iterations(7);
}

Index scaled(Index items, Device device) {
  const char* setting = std::getenv("SERRATE_BENCH_SCALE");  // NOLINT(concurrency-mt-unsafe)
  const long halvings = setting != nullptr   ? std::strtol(setting, nullptr, 10)
                        : device == Device() ? 4
                                             : 0;
  return items >> std::clamp(halvings, 0L, 16L);
}

double seconds_per_call(const std::function<Array()>& operation, int calls) {
  // Equal expressions of one thread share their work, so each is built by a thread of its own.
  const auto build = [&] { return std::async(std::launch::async, operation).get(); };
  Array first = build();
  const auto start = std::chrono::steady_clock::now();
  evaluate(std::exchange(first, Array()));
  for (int call = 1; call < calls; ++call) evaluate(build());
  synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

double copy_bandwidth(Device device) {
  static std::map<std::string, double> measured;
  double& bandwidth = measured[to_string(device)];
  if (bandwidth > 0) return bandwidth;
  const std::vector<float> values(static_cast<std::size_t>(scaled(Index{1} << 28, device)), 1.5F);
  const Array source = to_backend(from_values(values), device);
  for (int round = 0; round < 4; ++round) {
    const double seconds = seconds_per_call([&] { return copy(source); });
    bandwidth =
        std::max(bandwidth, 2.0 * sizeof(float) * static_cast<double>(values.size()) / seconds);
  }
  return bandwidth;
}

double time_against_floor(benchmark::State& state, Device device, double least_bytes,
                          const std::function<Array()>& operation) {
  const double floor = least_bytes / copy_bandwidth(device);
  evaluate(operation()).wait();
  reset_stats();
  const double once = seconds_per_call(operation, 1);
  const Index launches = stats().launches;
  state.counters["launches"] = static_cast<double>(launches);
  const int calls = once < 5e-3 ? 10 : 1;
  reset_stats();
  seconds_per_call(operation, calls);
  if (!verify(state, stats().launches == calls * launches, "the calls share work")) return NAN;

  std::vector<double> times;
  while (state.KeepRunning())
    state.SetIterationTime(times.emplace_back(seconds_per_call(operation, calls)));
  std::ranges::sort(times);
  state.counters["floor_share"] = floor / times[times.size() / 2];
  state.counters["copy_GBps"] = copy_bandwidth(device) / 1e9;
  return times[times.size() / 2];
}

bool verify(benchmark::State& state, bool holds, const std::string& what) {
  if (!holds) state.SkipWithError("wrong result: " + what);
  failed = failed || !holds;
  return holds;
}

bool any_failed() { return failed; }

}  // namespace serrate::bench
