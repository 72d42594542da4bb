// What calls and waits cost the host.
#include <chrono>
#include <cmath>
#include <ctime>
#include <numeric>

#include "harness.hpp"
#include "workloads.hpp"

namespace serrate::bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Times the caller's part of `call(x, last result)`, on 1,024 floats. The last result must have
/// about their sum.
template <class Call>
void time_calls(benchmark::State& state, Device device, const Call& call) {
  // Few enough that the caller is never slowed down for being too far ahead.
  constexpr int calls = 200;
  const std::vector<float> host = random_reals(1024, 0, 1, 9);
  const Array x = to_backend(from_values(host), device);
  const double expected = std::accumulate(host.begin(), host.end(), 0.0);
  const auto round = [&] {
    Array last;
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < calls; ++i) last = call(x, i == 0 ? x : last);
    const double seconds = seconds_since(start) / calls;
    verify(state, std::abs(sum<double>(last).get() - expected) < 1e-3 * expected, "the sum");
    return seconds;
  };
  for (int warm_up = 0; warm_up < 5; ++warm_up) round();
  while (state.KeepRunning()) state.SetIterationTime(round());
}

/// The share of one core that the whole process uses while it waits for a second of work.
void time_sleeping(benchmark::State& state, Device device) {
  const Stream stream(device);
  const StreamScope scope(stream);
  stream.set_wait_policy(WaitPolicy::sleep);
  const std::vector<float> host = random_reals(scaled(Index{1} << 27, device), 0, 1, 10);
  Array x = values_astype(to_backend(from_values(host), device), DType::float64);
  const auto seconds_for = [&](int calls) {
    const Clock::time_point start = Clock::now();
    for (int call = 0; call < calls; ++call) {
      for (int step = 0; step < 20; ++step) x = sin(x);
      evaluate(x);
    }
    synchronize();
    return seconds_since(start);
  };
  seconds_for(10);
  const auto calls = static_cast<int>(std::ceil(11 / seconds_for(10)));

  const std::clock_t used = std::clock();
  const double seconds = seconds_for(calls);
  state.counters["core_share"] =
      static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC / seconds;
  while (state.KeepRunning()) state.SetIterationTime(seconds);
}

}  // namespace

void add_latency_benchmarks(Device device) {
  const auto add_call = [&](const std::string& name, const auto& call) {
    add(
        device, name, [call](benchmark::State& state, Device on) { time_calls(state, on, call); },
        benchmark::kMicrosecond);
  };
  add_call("call/multiply", [](const Array&, const Array& last) { return last * 1.000001F; });
  add_call("call/lazy_sum", [](const Array& x, const Array&) -> Array { return sum(x); });
  add_call("call/started_sum", [](const Array& x, const Array&) {
    Array total = sum(x);
    evaluate(total);
    return total;
  });
  add_call("call/read_sum", [](const Array& x, const Array&) {
    const AsyncValue<float> total = sum(x);
    benchmark::DoNotOptimize(total.get());
    return Array(total);
  });
  if (device != Device()) add(device, "sleep", &time_sleeping);
}

}  // namespace serrate::bench
