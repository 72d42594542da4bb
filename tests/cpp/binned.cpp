// Histogram objects, lookups and placeholders.
#include <cmath>

#include "support.hpp"

using namespace serrate;
using namespace serrate::testing;

TEST_CASE("a histogram object counts jagged entries, with flow bins", "[hist]") {
  ON_EVERY_DEVICE();
  Hist histogram({HistAxis::regular(2, 0, 2)}, Storage::weights, device);
  histogram.fill({on(device, "[[0.5, null, 1.5], [], [-3, 2]]")},
                 {.weight = on(device, "[2, 9, 3]")});
  const Hist before = histogram;
  histogram.fill({0.25});

  CHECK(to_vector<double>(histogram.values(true)) == std::vector<double>{3, 3, 2, 3});
  CHECK(to_vector<double>(histogram.variances().value_or(Array())) == std::vector<double>{5, 4});
  CHECK(to_vector<double>(before.values()) == std::vector<double>{2, 2});
}

TEST_CASE("growing categories are merged by name", "[hist]") {
  ON_EVERY_DEVICE();
  const Hist empty({HistAxis::string_categories({}, true), HistAxis::boolean()}, Storage::counts,
                   device);
  const Array flags = on(device, "[true, true, false]");
  const Hist sum = Hist(empty).fill({"up", flags}) +
                   Hist(empty).fill({on(device, R"(["down", "up", "down"])"), flags});

  const Hist copy = Hist::from_array(sum.to_array());
  CHECK(copy.axes()[0].strings == std::vector<std::string>{"up", "down"});
  CHECK(to_vector<double>(flatten(copy.values())) == std::vector<double>{1, 3, 1, 1});
  CHECK_THROWS_AS(sum + Hist({HistAxis::boolean()}, Storage::counts, device), ValueError);
  CHECK_THROWS_AS(Hist::from_array(flags), ValueError);
}

TEST_CASE("the means of a histogram lose no digits to a large offset", "[hist]") {
  ON_EVERY_DEVICE();
  Hist profile({HistAxis::integer(0, 1)}, Storage::means, device);
  profile.fill({0}, {.sample = on(device, std::vector{1e9 + 1, 1e9 + 2})});
  profile.fill({0}, {.sample = 1e9 + 6});

  CHECK(to_vector<double>(profile.values())[0] == 1e9 + 3);
  CHECK(to_vector<double>(profile.variances().value_or(Array()))[0] == 7.0 / 3);
}

TEST_CASE("histograms of numbered pieces are accumulated", "[hist]") {
  ON_EVERY_DEVICE();
  const auto analysis = [&](std::optional<Index> piece) -> std::vector<Partial> {
    Hist histogram({HistAxis::integer_categories({}, true)}, Storage::counts, device);
    return {piece ? histogram.fill({*piece % 2 + 10}) : histogram};
  };
  const Hist total = Hist::from_array(accumulate_pieces(analysis, 5)[0]);
  CHECK(total.axes()[0].integers == std::vector<Index>{10, 11});
  CHECK(to_vector<double>(total.values()) == std::vector<double>{3, 2});
  CHECK(Hist::from_array(accumulate_pieces(analysis, 0)[0]).axes()[0].size() == 0);
}

TEST_CASE("a lookup broadcasts its inputs, and refuses a value outside at a read", "[lookup]") {
  ON_EVERY_DEVICE();
  const Lookup scale(
      on(device, "[[1, 2], [3, 4]]"),
      {{std::vector{0.0, 1.0, 2.5}, Outside::error, "eta"}, {{2, 0.0, 100.0}, Outside::clamp}});
  const Array pt = on(device, "[[10, 500], null, [50]]");
  CHECK(to_json(scale({on(device, "[0.5, 9, 1]"), pt})) == "[[1,2],null,[4]]");

  const CallSite site = next_line();
  const Array outside = scale({2.5, pt});
  CHECK_THROWS_MATCHES(to_json(outside), IndexError, CalledAt(site));
  CHECK_THROWS_WITH(to_json(outside), ContainsSubstring("eta is 2.5"));
}

TEST_CASE("items are separated from their lists and put back", "[placeholders]") {
  ON_EVERY_DEVICE();
  const auto [frame, items] =
      separate(std::array{on(device, "[[1, null], [], [3]]"), on(device, "[10, 20, 30]")});
  CHECK(to_json(rejoin(frame, items[0] + items[1])) == "[[11,null],[],[33]]");
  CHECK(to_json(rejoin(frame, on(device, "[[1], [2], [3, 4]]"))) == "[[[1],null],[],[[3,4]]]");
  CHECK_THROWS_AS(to_json(rejoin(frame, on(device, "[1]"))), ValueError);

  const Array last = frame[Range{2}];
  const std::string name = placeholder_names(last).at(0);
  CHECK(to_json(substitute(last, {{name, on(device, R"(["a", "b", "c"])")}})) == R"([["c"]])");
  CHECK_THROWS_AS(substitute(last, {{name, on(device, "[1]")}}), ValueError);
}
