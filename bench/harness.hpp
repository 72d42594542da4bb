// Times an operation on a device, beside the least time that its bytes could take there.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "serrate/serrate.hpp"

namespace serrate::bench {

using Benchmark = std::function<void(benchmark::State&, Device)>;

/// Registers `<device>/<name>`, timed by the wall clock.
void add(Device device, const std::string& name, Benchmark function,
         benchmark::TimeUnit unit = benchmark::kMillisecond);

/// The items of a workload: `SERRATE_BENCH_SCALE` halves it that many times, and by default the
/// CPU gets a sixteenth.
Index scaled(Index items, Device device);

/// Bytes read plus bytes written in a second by a large copy within the device; measured once.
double copy_bandwidth(Device device);

/// The seconds that `operation` takes when several are queued in a row, so that the host's part
/// overlaps the device's.
double seconds_per_call(const std::function<Array()>& operation, int calls = 10);

/// Times `operation`, and reports `floor_share`: the time to copy `least_bytes` over the time
/// taken. Gives its median seconds.
double time_against_floor(benchmark::State& state, Device device, double least_bytes,
                          const std::function<Array()>& operation);

/// Fails the benchmark, and the whole run, unless `holds`.
bool verify(benchmark::State& state, bool holds, const std::string& what);
bool any_failed();

void add_list_benchmarks(Device device);
void add_fusion_benchmarks(Device device);
void add_latency_benchmarks(Device device);

}  // namespace serrate::bench
