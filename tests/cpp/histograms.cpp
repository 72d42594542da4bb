#include "support.hpp"

namespace serrate::testing {

TEST_CASE("large integers meet integer edges and ranges exactly", "[histogram]") {
  ON_EVERY_DEVICE();
  constexpr Index t = 1'700'000'000'000'000'000;
  const Array x = on(device, std::vector<Index>{t - 1, t, t + 99, t + 100, t + 200, t + 201});
  const std::vector<Index> edges{t, t + 100, t + 200};
  for (const Bins& bins : {Bins(edges), Bins(2, t, t + 200)}) {
    const Histogram found = histogram(x, bins);
    CHECK(to_json(found.counts) == "[2,2]");
    CHECK(to_vector<Index>(found.edges) == edges);
    CHECK(to_json(histogram2d(x, x, bins, bins).counts) == "[[2.0,0.0],[0.0,2.0]]");
  }
  CHECK(to_json(histogram(x, 2).counts) == "[3,3]");
  CHECK_THROWS_MATCHES(histogram(x, std::vector{t + 1, t}), ValueError, says("must ascend"));

  Bins changed(edges);
  changed.edges = {0.0, 1e18, 2e18};
  CHECK(to_json(histogram(x, changed).counts) == "[0,6]");
}

TEST_CASE("integer weights are summed exactly", "[histogram]") {
  ON_EVERY_DEVICE();
  constexpr Index big = Index{1} << 60;
  const Array weights = on(device, std::vector<Index>{big, 1, -big, -3, big + 1});
  CHECK(to_vector<Index>(histogram(on(device, "[0,0,1,1,1]"), 2, weights).counts) ==
        std::vector<Index>{big + 1, -2});
}

TEST_CASE("a density integrates to one", "[histogram]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[0.5,1.5,2.5,2.5]");
  const Bins uneven(std::vector{0.0, 1.0, 3.0});
  CHECK(to_json(density(histogram(x, uneven))) == "[0.25,0.375]");
  CHECK(to_json(density(histogram2d(x, x, uneven, {1, 0.0, 4.0}))) == "[[0.0625],[0.09375]]");
}

TEST_CASE("edges are known for what they are, through a plan too", "[histogram][plans]") {
  ON_EVERY_DEVICE();
  const Plan fill([](const std::vector<Array>& arguments) {
    const auto [counts, edges] = histogram(arguments[0], {2, 0.0, 4.0});
    return std::vector{counts, edges, edges * 2};
  });
  for (const char* values : {"[1.0]", "[3.0,3.5]"}) {
    const std::vector<Array> results = fill({on(device, values)});
    CHECK(Partial(results[0]).how == Combine::sum);
    CHECK(Partial(results[1]).how == Combine::same);
    CHECK(!is_edges(results[2]));
    CHECK(is_edges(as_edges(results[2])));
  }
}

}  // namespace serrate::testing
