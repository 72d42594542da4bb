// Reducers, statistics and scans.
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "tiles.hpp"

namespace serrate::testing {
namespace {

using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using Position = std::optional<Index>;

template <class T>
T total_of(const std::vector<T>& list) {
  return std::accumulate(list.begin(), list.end(), T());
}

template <class T>
Position position_of_largest(const std::vector<T>& list) {
  return list.empty() ? Position() : std::ranges::max_element(list) - list.begin();
}

/// The lists after a running `combine`.
template <class T, class Combine>
Lists<T> scanned(const Lists<T>& lists, const Combine& combine) {
  return for_each_list(lists, [&](std::vector<T> list) {
    std::partial_sum(list.begin(), list.end(), list.begin(), combine);
    return list;
  });
}

}  // namespace

TEMPLATE_TEST_CASE("reducers match plain loops across tile edges", "[reduce]", std::int32_t,
                   std::int64_t, float, double) {
  ON_EVERY_DEVICE();
  using List = std::vector<TestType>;
  using Found = std::optional<TestType>;
  const Lists<TestType> lists = random_lists<TestType>(-200, 200);
  const Array x = on(device, lists);
  const auto differs = [&](const Array& result, const auto& loop) {
    return first_difference(result, for_each_list(lists, loop));
  };

  CHECK(differs(sum(x, 1), &total_of<TestType>) == -1);
  CHECK(differs(min(x, 1), [](const List& list) {
          return list.empty() ? Found() : std::ranges::min(list);
        }) == -1);
  CHECK(differs(ptp(x, 1), [](const List& list) {
          return list.empty() ? Found() : std::ranges::max(list) - std::ranges::min(list);
        }) == -1);
  CHECK(differs(argmax(x, 1), &position_of_largest<TestType>) == -1);
  CHECK(differs(argmin(-x, 1), &position_of_largest<TestType>) == -1);
  CHECK(differs(count_nonzero(x, 1), [](const List& list) {
          return std::ssize(list) - std::ranges::count(list, 0);
        }) == -1);
  CHECK(differs(prod(where(x < 0, -1, 1), 1), [](const List& list) {
          return std::ranges::count_if(list, [](TestType item) { return item < 0; }) % 2 * -2 + 1;
        }) == -1);
  CHECK(first_difference(sum(x, 0), for_each_list(transposed(lists), &total_of<TestType>)) == -1);
  CHECK(sum<TestType>(x).get() == total_of(joined(lists)));
  CHECK(argmax(x).get() == position_of_largest(joined(lists)));
}

TEST_CASE("extremes handle negative reals and empty lists", "[reduce]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[4.5,-0.5,-7.25],[],[-2.0]]");
  CHECK(to_json(min(x, -1)) == "[-7.25,null,-2.0]");
  CHECK(to_json(argmin(x, -1)) == "[2,null,0]");
  CHECK(to_json(max(x, -1, {.mask_identity = false})) == "[4.5,-Infinity,-2.0]");
  CHECK(to_json(max(x, -1, {.keepdims = true, .initial = 0})) == "[[4.5],[null],[0.0]]");
  CHECK(to_json(ptp(x, -1, {.mask_identity = false})) == "[11.75,0.0,0.0]");
}

TEST_CASE("lists that are all empty give identities", "[reduce]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, Lists<double>(3));
  CHECK(to_json(sum(x, -1)) == "[0.0,0.0,0.0]");
  CHECK(to_json(prod(x, -1)) == "[1.0,1.0,1.0]");
  CHECK(to_json(max(x, -1)) == "[null,null,null]");
  CHECK(to_json(all(x, -1)) == "[true,true,true]");
  CHECK(to_json(sum(x, 0)) == "[]");
  CHECK(to_json(cumsum(x)) == "[[],[],[]]");
}

TEST_CASE("any and all are right in every tile of a large array", "[reduce]") {
  ON_EVERY_DEVICE();
  Lists<Index> lists;
  std::vector<bool> expected;
  for (int i = 0; i < 20'000; ++i) {
    lists.insert(lists.end(), {{}, {1, 50}, {2}, {}});
    expected.insert(expected.end(), {false, true, false, false});
  }
  const Array x = on(device, lists);
  CHECK(first_difference(any(x > 40, -1), expected) == -1);
  CHECK(first_difference(!all(x <= 40, -1), expected) == -1);
}

TEST_CASE("positions count missing values and shorter lists", "[reduce]") {
  ON_EVERY_DEVICE();
  CHECK(to_json(argmin(on(device, "[[[null,null],[7,3]],[[null],[9,null,4]]]"), -1)) ==
        "[[null,1],[null,2]]");
  CHECK(to_json(argmax(on(device, "[[],[[5]]]"), 0)) == "[[1]]");
  CHECK(to_json(argmin(on(device, "[[null,9223372036854775807]]"), 1)) == "[1]");
}

TEST_CASE("an outer axis skips missing lists and keeps regular ones", "[reduce]") {
  ON_EVERY_DEVICE();
  const Array x =
      mask(to_regular(on(device, "[[1,2],[30,40],[5,6]]")), on(device, "[true,false,true]"));
  CHECK(to_json(sum(x, 0)) == "[6,8]");
  CHECK(type_of(sum(x, 0, {.keepdims = true})) == "1 * 2 * int64");
  CHECK(to_json(argmax(x, 0)) == "[2,2]");
  CHECK(to_json(cumsum(x, 0)) == "[[1,2],null,[6,8]]");
}

TEST_CASE("NaN wins the extremes, and the nan reducers skip it", "[reduce]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, Lists<double>{{2, NAN, 5, NAN}, {NAN}, {3}});
  CHECK(to_json(min(x, 1)) == "[NaN,NaN,3.0]");
  CHECK(to_json(argmax(x, 1)) == "[1,0,0]");
  CHECK(to_json(nansum(x, 1)) == "[7.0,0.0,3.0]");
  CHECK(to_json(nanprod(x, 1)) == "[10.0,1.0,3.0]");
  CHECK(to_json(nanmin(x, 1)) == "[2.0,null,3.0]");
  CHECK(to_json(nanmax(x, 1)) == "[5.0,null,3.0]");
  CHECK(to_json(nanargmin(x, 1)) == "[0,null,0]");
  CHECK(to_json(nanargmax(x, 1)) == "[2,null,0]");
  CHECK(to_json(nanmean(x, 1)) == "[3.5,null,3.0]");
  CHECK(to_json(nanvar(x, 1)) == "[2.25,null,0.0]");
  CHECK(to_json(nanstd(x, 1, {.mask_identity = false})) == "[1.5,NaN,0.0]");
  CHECK(to_json(cummax(x)) == "[[2.0,NaN,NaN,NaN],[NaN],[3.0]]");
}

TEMPLATE_TEST_CASE("the first of equal extremes wins, with its own bits", "[reduce]", float,
                   double) {
  ON_EVERY_DEVICE();
  using List = std::vector<TestType>;
  const TestType best = GENERATE(TestType{0}, std::numeric_limits<TestType>::quiet_NaN());
  std::vector<Index> lengths = edge_lengths();
  for (Index i = 0; i < 3000; ++i) lengths.push_back(i % 75);
  Lists<TestType> lists = random_lists<TestType>(-20, -1, 2, lengths);
  std::erase(lists, List());
  const auto is_best = [](TestType item) { return !(item < 0); };
  for (List& list : lists) {
    for (TestType& item : list) item = item == -1 ? best : item == -2 ? -best : item;
    if (!std::ranges::any_of(list, is_best)) list.back() = -best;
  }
  const auto places = for_each_list(lists, [&](const List& list) {
    return Index{std::ranges::find_if(list, is_best) - list.begin()};
  });
  const auto firsts =
      for_each_list(lists, [&](const List& list) { return *std::ranges::find_if(list, is_best); });
  const Array x = on(device, lists);
  CHECK(first_difference(argmax(x, 1, {.mask_identity = false}), places) == -1);
  CHECK(first_difference(argmin(-x, 1, {.mask_identity = false}), places) == -1);
  const List found = to_vector<TestType>(max(x, 1, {.mask_identity = false}));
  CHECK(std::ranges::equal(std::as_bytes(std::span(found)), std::as_bytes(std::span(firsts))));
}

TEST_CASE("count takes strings, and the other reducers only numbers", "[reduce][errors]") {
  ON_EVERY_DEVICE();
  const Array words = on(device, R"([["a",null,""],[]])");
  CHECK(to_json(count(words, 1)) == "[2,0]");
  CHECK_THROWS_AS(sum(words, 1), TypeError);
  CHECK_THROWS_AS(mean(words, 1), TypeError);
  CHECK_THROWS_AS(cumsum(words), TypeError);
  CHECK_THROWS_MATCHES(max(on(device, R"([{"a":[1]}])"), 1), TypeError, says("select a field"));
  const Array x = on(device, "[[1]]");
  CHECK_THROWS_AS(sum(x, 2), AxisError);
  CHECK_THROWS_AS(sum(x, 1, {.initial = 1}), TypeError);
  CHECK_THROWS_AS(mean(x, 1, {.ddof = 1}), TypeError);
  CHECK_THROWS_AS(ptp(x > 0, 1), TypeError);
}

TEST_CASE("weighted statistics match plain loops across tile edges", "[statistics]") {
  ON_EVERY_DEVICE();
  const Lists<double> xs = random_lists<double>(-1000, 1000, 1);
  const Lists<double> ys = random_lists<double>(-1000, 1000, 2);
  const Lists<double> ws = random_lists<double>(1, 9, 3);
  const Array x = on(device, xs);
  const Array y = on(device, ys);
  const StatisticOptions weighted{.weight = on(device, ws)};
  const auto means = to_vector<double>(mean(x, 1, weighted));
  const auto squares = to_vector<double>(moment(x, 2, 1, weighted));
  const auto variances = to_vector<double>(var(x, 1, {.weight = weighted.weight, .ddof = 1}));
  const auto covariances = to_vector<double>(covar(x, y, 1, weighted));
  const auto correlations = to_vector<double>(corr(x, y, 1, weighted));

  for (std::size_t list = 0; list < xs.size(); ++list) {
    if (xs[list].size() < 3) continue;
    CAPTURE(list);
    const double weight = total_of(ws[list]);
    const auto average = [&](const auto& term) {
      double total = 0;
      for (std::size_t i = 0; i < xs[list].size(); ++i) {
        total += ws[list][i] * term(xs[list][i], ys[list][i]);
      }
      return total / weight;
    };
    const double mx = average([](double a, double) { return a; });
    const double my = average([](double, double b) { return b; });
    const double xx = average([&](double a, double) { return (a - mx) * (a - mx); });
    const double yy = average([&](double, double b) { return (b - my) * (b - my); });
    const double xy = average([&](double a, double b) { return (a - mx) * (b - my); });
    REQUIRE(means[list] == mx);
    REQUIRE_THAT(squares[list], WithinRel(xx + mx * mx, 1e-12));
    REQUIRE_THAT(variances[list], WithinRel(xx * weight / (weight - 1), 1e-12));
    REQUIRE_THAT(covariances[list], WithinAbs(xy, 1e-6));
    REQUIRE_THAT(correlations[list], WithinAbs(xy / std::sqrt(xx * yy), 1e-12));
  }
}

TEST_CASE("statistics neither overflow nor cancel", "[statistics]") {
  ON_EVERY_DEVICE();
  CHECK(stddev(on(device, "[4000000000,4000000002]")).get() == 1.0);
  CHECK(var(on(device, std::vector<float>{10000, 10001, 10002})).get() == 2.0 / 3);
  const Array far = on(device, "[1e9,1000000001.0,1000000002.0]");
  CHECK(linear_fit(far, 3 * far).get()["slope"].as<double>() == 3.0);
  CHECK(to_json(softmax(on(device, "[[1000,1000],[],[-1000,null]]"))) ==
        "[[0.5,0.5],[],[1.0,null]]");
}

TEST_CASE("a pair counts only if both its numbers are there", "[statistics]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[1,2,null,4]");
  const Array y = on(device, "[1,2,9,4]");
  CHECK_THAT(corr(x, y).get(), WithinRel(1.0));
  CHECK_THAT(covar(y, x).get(), WithinRel(14.0 / 9));
  CHECK(to_json(mean(y, 0, {.weight = x})) == "3.0");
}

TEST_CASE("statistics reduce along an outer axis", "[statistics]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,10],[],[3,null,7]]");
  CHECK(to_json(mean(x, 0)) == "[2.0,10.0,7.0]");
  CHECK(to_json(var(x, 0, {.keepdims = true})) == "[[1.0,0.0,0.0]]");
  CHECK(to_json(mean(x, 1)) == "[5.5,NaN,5.0]");
  CHECK(to_json(softmax(x * 0, 0)) == "[[0.5,1.0],[],[0.5,null,1.0]]");
  CHECK(moment(x, 2).get() == 159.0 / 4);
}

TEST_CASE("linear_fit gives the line and its errors", "[statistics]") {
  ON_EVERY_DEVICE();
  const Array fit = linear_fit(on(device, "[[0,0,2,2],[]]"), on(device, "[[0,2,4,6],[]]"), 1);
  CHECK(to_json(fit["intercept"]) == "[1.0,NaN]");
  CHECK(to_json(fit["slope"]) == "[2.0,NaN]");
  CHECK(to_json(fit["slope_error"]) == "[0.5,NaN]");
  CHECK_THAT(to_vector<double>(fit["intercept_error"])[0], WithinRel(std::sqrt(0.5)));
}

TEST_CASE("weights of other lengths fail on reading", "[statistics][errors]") {
  ON_EVERY_DEVICE();
  const StatisticOptions options{.weight = on(device, "[[1],[2,3]]")};
  const CallSite site = next_line();
  const Array means = mean(on(device, "[[1,2],[3]]"), 1, options);
  CHECK_THROWS_MATCHES(to_json(means), ValueError, CalledAt(site));
}

TEMPLATE_TEST_CASE("scans match plain loops across tile edges", "[cumulative]", std::int32_t,
                   std::int64_t, float, double) {
  ON_EVERY_DEVICE();
  const Lists<TestType> lists = random_lists<TestType>(-200, 200);
  const Lists<TestType> walks = scanned(lists, std::plus());
  const Array x = on(device, lists);
  CHECK(first_difference(cumsum(x), walks) == -1);
  // A random walk goes on finding new extremes, where the items alone would soon stop.
  CHECK(first_difference(cummin(on(device, walks)), scanned(walks, std::ranges::min)) == -1);
  CHECK(first_difference(cummax(on(device, walks)), scanned(walks, std::ranges::max)) == -1);

  const Lists<TestType> signs = for_each_list(lists, [](std::vector<TestType> list) {
    for (TestType& item : list) item = item < 0 ? -1 : 1;
    return list;
  });
  CHECK(first_difference(cumprod(on(device, signs)), scanned(signs, std::multiplies())) == -1);
}

TEST_CASE("a scan carries across more tiles than one tile can summarise", "[cumulative]") {
  ON_EVERY_DEVICE();
  constexpr Index length = 1920 * 1921 + 7;
  const std::vector<Index> offsets{0, 3, length - 5000, length};
  const Array ones = from_offsets(offsets, on(device, std::vector<std::int8_t>(length, 1)));
  CHECK(all(cumsum(ones) == local_index(ones) + 1).get());
  CHECK(all(cumsum(ones, std::nullopt) == local_index(flatten(ones)) + 1).get());
}

TEST_CASE("counts become offsets across thousands of tiles", "[large]") {
  ON_EVERY_DEVICE();
  constexpr Index lists = 1920 * 4097 + 7;
  const Array ones = on(device, std::vector<std::int8_t>(lists, 1));
  const Array numbers = local_index(ones);
  CHECK(all(sum(unflatten(numbers, ones), 1) == numbers).get());
}

TEST_CASE("counts become offsets whether or not a tile's total fits 16 bits", "[cumulative]") {
  ON_EVERY_DEVICE();
  std::vector<Index> counts;
  for (const Index total : {5'000, 65'535, 65'536, 1'920, 140'000, 65'535}) {
    counts.insert(counts.end(), 1919, 1);
    counts.insert(counts.end() - 700, total - 1919);
  }
  counts.insert(counts.end(), {0, 3, 2});
  const Array items = on(device, std::vector<std::int8_t>(total_of(counts), 1));
  CHECK(first_difference(sum(unflatten(items, on(device, counts)), 1), counts) == -1);
}

TEST_CASE("scans start again in each list, on any axis", "[cumulative]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[2,2,5],[],[1,-1]]");
  CHECK(to_json(cumsum(x)) == "[[2,4,9],[],[1,0]]");
  CHECK(to_json(cumsum(x, 0)) == "[[2,2,5],[],[3,1]]");
  CHECK(to_json(cumprod(x, std::nullopt)) == "[2,4,20,20,-20]");
  CHECK(to_json(cumsum(x > 1)) == "[[1,2,3],[],[0,0]]");
  CHECK(to_json(cummin(on(device, "[[3,null,1,2],null]"))) == "[[3,null,1,1],null]");
  CHECK(type_of(cummax(values_astype(x, DType::uint8))) == "3 * var * uint8");
  CHECK(to_json(cumsum(to_regular(on(device, "[[1,2],[3,4]]")))) == "[[1,3],[3,7]]");
}

}  // namespace serrate::testing
