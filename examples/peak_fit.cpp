// Fits a Gaussian peak on a flat background by gradient descent. The loop reads nothing, so the
// host runs ahead of the device, and waits once, for the answer.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>
#include <vector>

#include "serrate/serrate.hpp"

namespace {

using namespace serrate;

constexpr double low = 70;
constexpr double high = 110;

/// The masses of each event's candidates: 60% from a peak at 91.2 of width 2.5.
Array generate_masses(int events) {
  std::mt19937_64 random(1);
  std::poisson_distribution candidates(1.5);
  std::bernoulli_distribution is_signal(0.6);
  std::normal_distribution peak(91.2, 2.5);
  std::uniform_real_distribution background(low, high);
  std::vector<std::vector<double>> masses(events);
  for (std::vector<double>& event : masses) {
    for (int n = candidates(random); n > 0; --n)
      event.push_back(is_signal(random) ? peak(random) : background(random));
  }
  return from_vector(masses);
}

// The variables have no bounds, and changes of similar size in each matter about as much.
Array centre(const Parameters& p) { return 90 + 3 * p.at("shift"); }
Array width(const Parameters& p) { return exp(p.at("log_width")); }
Array fraction(const Parameters& p) { return 1 / (1 + exp(-2 * p.at("odds"))); }

Array mean_negative_log_likelihood(const Parameters& p, const Array& masses) {
  const Array pull = (masses - centre(p)) / width(p);
  const Array peak = exp(-0.5 * pull * pull) / (width(p) * std::sqrt(2 * std::numbers::pi));
  return -mean(log(fraction(p) * peak + (1 - fraction(p)) / (high - low)));
}

}  // namespace

int main() try {
  const Device device("auto");
  const Array masses = to_backend(generate_masses(20'000), device);
  const auto step =
      value_and_grad([&](const Parameters& p) { return mean_negative_log_likelihood(p, masses); });

  const auto start = [&](const char* value) { return to_backend(from_json(value), device); };
  Parameters p{{"shift", start("0.0")}, {"log_width", start("1.5")}, {"odds", start("0.0")}};
  constexpr int steps = 100;
  constexpr double rate = 0.8;
  reset_stats();
  for (int i = 0; i < steps; ++i) {
    std::vector<Array> updated;
    const Parameters gradient = step(p).gradient;
    for (const auto& [name, slope] : gradient) updated.push_back(p[name] = p[name] - rate * slope);
    evaluate(updated);
  }
  const Index waits = stats().caller_waits;

  const auto [mass, sigma, share] = materialize(
      AsyncValue<double>(centre(p)), AsyncValue<double>(width(p)), AsyncValue<double>(fraction(p)));
  std::printf("%d steps on %s, with %lld waits\n", steps, to_string(device).c_str(),
              static_cast<long long>(waits));
  std::printf("mass %.2f, width %.2f, fraction %.3f\n", mass, sigma, share);
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
