// Runs a user's kernel on generated jets or a Parquet file, and times it.
//
//   q6 [EVENTS [FILE]]     The file's events are repeated up to that number.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "serrate/serrate.hpp"
#include "trijet.hpp"

namespace {

using namespace serrate;

Array generate_events(Index events) {
  std::mt19937_64 random(6);
  std::poisson_distribution<Index> jets(3.5);
  std::vector<Index> offsets{0};
  while (std::ssize(offsets) <= events) offsets.push_back(offsets.back() + jets(random));
  const auto column = [&](float low, float high) {
    std::vector<float> values(offsets.back());
    for (float& value : values) value = std::uniform_real_distribution(low, high)(random);
    return from_values(values);
  };
  const Array all = zip({{"pt", column(15, 120)},
                         {"eta", column(-2.4F, 2.4F)},
                         {"phi", column(-3.14F, 3.14F)},
                         {"mass", column(2, 20)},
                         {"btag", column(0, 1)}});
  return zip({{"Jet", from_offsets(offsets, all)}}, {.depth_limit = 1});
}

Array read_events(const std::string& path, Index events) {
  const Array once = from_parquet(path, {.columns = std::vector<std::string>{"Jet"}});
  return concatenate(
      std::vector(std::max<Index>(events / std::max<Index>(once.size(), 1), 1), once));
}

/// The median over several passes, each of which ends when its results are on the device.
template <class Pass>
double milliseconds(const Pass& pass) {
  std::vector<double> times;
  while (times.size() < 21) {
    const auto start = std::chrono::steady_clock::now();
    pass().wait();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void analyse(const Array& events) {
  evaluate(events).wait();
  const Array best = best_trijets(events);
  const auto [found, pt, btag] =
      materialize(AsyncValue<Index>(count(best["pt"])), AsyncValue<double>(mean(best["pt"])),
                  AsyncValue<double>(mean(best["btag"])));
  std::printf("%lld events on %s: %lld trijets, mean pt %.4f, mean b-tag %.4f\n",
              static_cast<long long>(events.size()), to_string(events.device()).c_str(),
              static_cast<long long>(found), pt, btag);
  std::printf("%.3f ms a pass\n", milliseconds([&] { return evaluate(best_trijets(events)); }));

  const Array leading = careless_leading_pt(events);
  try {
    std::printf("every event has a jet; the hardest has pt %g\n",
                AsyncValue<double>(max(leading)).get());
  } catch (const IndexError& error) {
    std::printf("a bad index raises at the read: %s\n", error.what());
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const Index events = count > 1 ? std::stoll(arguments[1]) : 100'000;
  const Array loaded = count > 2 ? read_events(arguments[2], events) : generate_events(events);
  // Without its GPU this throws, and Kokkos would abort.
  const Array moved = to_backend(loaded, KokkosScope::device());
  const KokkosScope kokkos;
  analyse(moved);
  synchronize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nusage: q6 [EVENTS [FILE]]\n", error.what());
  return 1;
}
