#include <exception>
#include <iostream>

#include "harness.hpp"

int main(int count, char** arguments) try {
  using namespace serrate;
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 2;
  for (const DeviceStatus& status : device_report()) {
    if (!status.problem.empty()) continue;
    benchmark::AddCustomContext(to_string(status.device), status.description);
    bench::add_list_benchmarks(status.device);
    bench::add_fusion_benchmarks(status.device);
    bench::add_latency_benchmarks(status.device);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return bench::any_failed() ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
