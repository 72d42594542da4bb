// Steps that run inside a neighbour's kernel give the bits that they give by themselves.
#include <bit>
#include <cmath>
#include <functional>

#include "tiles.hpp"

namespace serrate::testing {
namespace {

using Making = std::function<Array()>;

/// The bits of the numbers, with one pattern for every NaN.
std::vector<Index> bits_under(std::string_view passes, const Making& make) {
  set_passes(passes);
  const Array made = make();
  evaluate(made).wait();
  set_passes("");
  std::vector<Index> bits;
  for (const double value : to_vector<double>(values_astype(ravel(made), DType::float64)))
    bits.push_back(std::isnan(value) ? -1 : std::bit_cast<Index>(value));
  return bits;
}

bool keeps_its_bits(const Making& make) {
  return bits_under("verify,-blocks", make) == bits_under("verify,-blocks,-fuse,-carry", make);
}

Index launches_under(std::string_view passes, const Making& make) {
  reset_stats();
  set_passes(passes);
  evaluate(make()).wait();
  set_passes("");
  return stats().launches;
}

bool saves_launches(const Making& make) {
  return launches_under("-blocks", make) < launches_under("-blocks,-fuse,-carry", make);
}

Array resident(const Array& array) {
  evaluate(array).wait();
  return array;
}

}  // namespace

TEST_CASE("a map finds a mask's positions and its items' lists by itself", "[fusion]") {
  ON_EVERY_DEVICE();
  const Lists<Index> lists = random_lists<Index>(0, 99, 1);
  const Array x = resident(on(device, lists));
  const Array per_list = resident(num(x));
  for (const Index least : {0, 50, 95, 100}) {
    CAPTURE(least);
    CHECK(keeps_its_bits([&] { return x[x >= least] * 2; }));
  }
  CHECK(keeps_its_bits([&] { return x * per_list; }));
  CHECK(keeps_its_bits([&] { return sin(x) * per_list; }));
  // These read another item's position.
  CHECK(keeps_its_bits([&] { return flatten(x * per_list)[Range{{}, {}, -1}]; }));
  CHECK(keeps_its_bits([&] { return flatten(x[x > 9])[Range{{}, {}, -1}] + flatten(x[x > 9]); }));
  CHECK(saves_launches([&] { return x[x >= 50]; }));
  CHECK(saves_launches([&] { return x * per_list; }));
}

TEST_CASE("a fold divides a mean, and a sort writes its keys", "[fusion]") {
  ON_EVERY_DEVICE();
  const DType dtype = GENERATE(DType::float32, DType::float64, DType::int32);
  const Array x = resident(values_astype(on(device, random_lists<Index>(-99, 99, 2)) / 7, dtype));
  for (const Making& make : {Making([&] { return mean(x, 1); }), Making([&] { return sort(x); })}) {
    CHECK(keeps_its_bits(make));
    CHECK(saves_launches(make));
  }
  CHECK(keeps_its_bits([&] { return var(x, 1) + mean(flatten(x)[Range{3, {}}]); }));
  CHECK(keeps_its_bits([&] { return sort(x) + argsort(x); }));
}

TEST_CASE("the mean of one sum is that sum", "[fusion]") {
  ON_EVERY_DEVICE();
  CHECK(to_json(mean(sum(on(device, "[[1.0,2.0,3.0]]"), 1))) == "6.0");
  const Array sums = sum(on(device, "[[1.0,2.0,3.0],[],[4.0,5.0]]"), 1, {.keepdims = true});
  CHECK(to_json(mean(sums, 1)) == "[6.0,0.0,9.0]");
}

TEST_CASE("a histogram's kernel finds the bins of values on and beside the edges", "[histogram]") {
  ON_EVERY_DEVICE();
  // In scratch with copies and without, in a team's own cells, and in shared ones.
  const Index count = GENERATE(1, 50, 700, 1500, 5000);
  const DType dtype = GENERATE(DType::float32, DType::float64);
  const Bins bins(count, -0.3, 2.9);
  const Array edges = histogram(values_astype(on(device, "[0.5]"), dtype), bins).edges;
  const double step = dtype == DType::float32 ? 0x1p-23 : 0x1p-52;
  const Array odd = values_astype(on(device, std::vector<double>{NAN, INFINITY, -1e30}), dtype);
  const Array x = resident(concatenate({edges, edges * (1 + step), edges * (1 - step), odd}));
  const Array weights = resident(values_astype(local_index(x) - 40, dtype) / 3);
  CHECK(keeps_its_bits([&] { return histogram(x, bins).counts; }));
  CHECK(keeps_its_bits([&] { return histogram(x, bins, weights).counts; }));
}

TEST_CASE("weights have one sum, however many bins lie beside theirs", "[histogram]") {
  ON_EVERY_DEVICE();
  // Whether one sum could hold all the weights exactly, and in how many words.
  const int spread = GENERATE(0, 12, 80);
  const DType dtype = GENERATE(DType::float32, DType::float64);
  const Array numbers = flatten(on(device, random_lists<Index>(-999, 999, 3, {5000})));
  const Array x = resident(numbers % 3 + 0.5);
  const Array weights =
      resident(values_astype(numbers / 7 * exp2(numbers % (spread + 1) * -1.0), dtype));
  const auto sums = [&](Index count) {
    const Bins bins(count, 0.0, static_cast<double>(count));
    return to_json(histogram2d(x, x, bins, {1, 0.0, 3.0}, weights).counts[Range{0, 3}]);
  };
  CHECK(sums(3) == sums(1000));
  CHECK(sums(3) == sums(3000));
}

TEST_CASE("a GPU takes the softmax of short lists in one pass", "[fusion]") {
  ON_EVERY_DEVICE();
  const auto [dtype, longest] =
      GENERATE(table<DType, Index>({{DType::float32, 64}, {DType::float64, 65}}));
  std::vector<Index> lengths;
  for (Index i = 0; i < 14'000; ++i) lengths.push_back(i == 9000 ? longest : i * i % 41);
  Lists<double> lists = random_lists<double>(-30, 30, 4, lengths);
  lists[2] = {-INFINITY, -INFINITY};
  lists[3] = {1, NAN};
  lists[4] = {INFINITY, 1};
  const Array x = resident(values_astype(on(device, lists), dtype));
  const Making make = [&] { return softmax(x); };
  CHECK(keeps_its_bits(make));
  if (device != Device() && longest == 64) CHECK(launches_under("", make) <= 4);
}

TEST_CASE("a GPU finds the top items of short lists without a sort", "[fusion]") {
  ON_EVERY_DEVICE();
  const auto [dtype, longest] = GENERATE(table<DType, Index>(
      {{DType::float32, 64}, {DType::float64, 64}, {DType::int16, 64}, {DType::int64, 65}}));
  std::vector<Index> lengths;
  for (Index i = 0; i < 14'000; ++i) lengths.push_back(i == 9000 ? longest : i * i % 41);
  Lists<double> lists = random_lists<double>(-30, 30, 5, lengths);
  if (is_floating(dtype)) {
    lists[2] = {-INFINITY, NAN, INFINITY, NAN};
    lists[3] = {-0.0, 0.0, -0.0, 0.0};
  }
  const Array x = resident(values_astype(on(device, lists), dtype));
  const Making make = [&] { return top_k(x, 3); };
  CHECK(keeps_its_bits(make));
  CHECK(keeps_its_bits([&] { return argtop_k(x, 2, Order::ascending); }));
  if (device != Device() && longest == 64) CHECK(saves_launches(make));
}

}  // namespace serrate::testing
