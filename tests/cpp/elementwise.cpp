// Ufuncs, comparisons and histograms. tests/python/test_ufuncs.py has the special values.
#include <cfloat>
#include <cmath>
#include <numbers>

#include "tiles.hpp"

namespace serrate::testing {
namespace {

using Catch::Matchers::WithinRel;

/// Checks one function of the C++ interface against the value that it should give.
#define CHECK_GIVES(call, expected) \
  CHECK_THAT(to_vector<double>(call).at(0), WithinRel(static_cast<double>(expected), 1e-14))

}  // namespace

TEST_CASE("each unary function calls its own ufunc", "[elementwise]") {
  ON_EVERY_DEVICE();
  constexpr double v = 0.6;
  const Array x = on(device, std::vector{v});
  const Array y = on(device, std::vector{-2.5});
  CHECK_GIVES(negative(y), 2.5);
  CHECK_GIVES(positive(y), -2.5);
  CHECK_GIVES(conjugate(y), -2.5);
  CHECK_GIVES(absolute(y), 2.5);
  CHECK_GIVES(abs(y), 2.5);
  CHECK_GIVES(fabs(y), 2.5);
  CHECK_GIVES(sign(y), -1);
  CHECK_GIVES(square(y), 6.25);
  CHECK_GIVES(reciprocal(y), -0.4);
  CHECK_GIVES(floor(y), -3);
  CHECK_GIVES(ceil(x), 1);
  CHECK_GIVES(trunc(y - 0.25), -2);
  CHECK_GIVES(rint(y - 1), -4);
  CHECK_GIVES(sqrt(x), std::sqrt(v));
  CHECK_GIVES(cbrt(x), std::cbrt(v));
  CHECK_GIVES(exp(x), std::exp(v));
  CHECK_GIVES(exp2(x), std::exp2(v));
  CHECK_GIVES(expm1(x), std::expm1(v));
  CHECK_GIVES(log(x), std::log(v));
  CHECK_GIVES(log2(x), std::log2(v));
  CHECK_GIVES(log10(x), std::log10(v));
  CHECK_GIVES(log1p(x), std::log1p(v));
  CHECK_GIVES(sin(x), std::sin(v));
  CHECK_GIVES(cos(x), std::cos(v));
  CHECK_GIVES(tan(x), std::tan(v));
  CHECK_GIVES(arcsin(x), std::asin(v));
  CHECK_GIVES(arccos(x), std::acos(v));
  CHECK_GIVES(arctan(x), std::atan(v));
  CHECK_GIVES(sinh(x), std::sinh(v));
  CHECK_GIVES(cosh(x), std::cosh(v));
  CHECK_GIVES(tanh(x), std::tanh(v));
  CHECK_GIVES(arcsinh(x), std::asinh(v));
  CHECK_GIVES(arccosh(-y), std::acosh(2.5));
  CHECK_GIVES(arctanh(x), std::atanh(v));
  CHECK_GIVES(deg2rad(x), v * std::numbers::pi / 180);
  CHECK_GIVES(rad2deg(x), v * 180 / std::numbers::pi);

  const Array special = on(device, std::vector<double>{NAN, -INFINITY, -0.0, 1});
  CHECK(to_json(isnan(special)) == "[true,false,false,false]");
  CHECK(to_json(isinf(special)) == "[false,true,false,false]");
  CHECK(to_json(isfinite(special)) == "[false,false,true,true]");
  CHECK(to_json(signbit(special)) == "[false,true,true,false]");
  CHECK(to_json(logical_not(special)) == "[false,false,true,false]");
  CHECK(to_json(invert(on(device, "[5]"))) == "[-6]");
}

TEST_CASE("each binary function and operator calls its own ufunc", "[elementwise]") {
  ON_EVERY_DEVICE();
  const Array a = on(device, "[-7]");
  const Array b = on(device, "[3]");
  CHECK_GIVES(add(a, b), -4);
  CHECK_GIVES(subtract(a, b), -10);
  CHECK_GIVES(multiply(a, b), -21);
  CHECK_GIVES(divide(a, b), -7.0 / 3);
  CHECK_GIVES(floor_divide(a, b), -3);
  CHECK_GIVES(remainder(a, b), 2);
  CHECK_GIVES(fmod(a, b), -1);
  CHECK_GIVES(power(a, b), -343);
  CHECK_GIVES(pow(b, 2), 9);
  CHECK_GIVES(float_power(b, a), std::pow(3, -7));
  CHECK_GIVES(minimum(a, b), -7);
  CHECK_GIVES(maximum(a, b), 3);
  CHECK_GIVES(fmin(fmin(b, NAN), 5), 3);
  CHECK_GIVES(fmax(fmax(b, NAN), 5), 5);
  CHECK_GIVES(bitwise_and(a, b), -7 & 3);
  CHECK_GIVES(bitwise_or(a, b), -7 | 3);
  CHECK_GIVES(bitwise_xor(a, b), -7 ^ 3);
  CHECK_GIVES(left_shift(a, b), -56);
  CHECK_GIVES(right_shift(a, b), -1);
  CHECK_GIVES(arctan2(a, b), std::atan2(-7, 3));
  CHECK_GIVES(hypot(a, b), std::sqrt(58));
  CHECK_GIVES(copysign(b, a), -3);
  CHECK_GIVES(logaddexp(a, b), std::log(std::exp(-7) + std::exp(3)));
  CHECK_GIVES(logaddexp2(a, b), std::log2(std::exp2(-7) + 8));
  CHECK_GIVES(heaviside(a * 0, b), 3);
  CHECK_GIVES((a + b) * (a - b) / b + a % b, 40.0 / 3 + 2);
  CHECK_GIVES((((a & b) | (b << 2)) ^ (~a >> 1)) + -a + +b, (((-7 & 3) | 12) ^ 3) + 10);

  const Array x = on(device, "[0,1,2]");
  const auto both_give = [](const Array& first, const Array& second, const char* expected) {
    return to_json(first) == expected && to_json(second) == expected;
  };
  CHECK(both_give(equal(x, 1), x == 1, "[false,true,false]"));
  CHECK(both_give(not_equal(x, 1), x != 1, "[true,false,true]"));
  CHECK(both_give(less(x, 1), x < 1, "[true,false,false]"));
  CHECK(both_give(less_equal(x, 1), x <= 1, "[true,true,false]"));
  CHECK(both_give(greater(x, 1), x > 1, "[false,false,true]"));
  CHECK(both_give(greater_equal(x, 1), x >= 1, "[false,true,true]"));
  CHECK(to_json(logical_and(x, x - 1)) == "[false,false,true]");
  CHECK(to_json(logical_or(x, 0)) == "[false,true,true]");
  CHECK(to_json(logical_xor(x, x - 1)) == "[true,true,false]");
}

TEST_CASE("an integer divided by zero gives zero", "[elementwise]") {
  ON_EVERY_DEVICE();
  const Array a = on(device, "[7,-7,-9223372036854775808]");
  const Array b = on(device, "[0,0,-1]");
  CHECK(to_json(floor_divide(a, b)) == "[0,0,-9223372036854775808]");
  CHECK(to_json(a % b) == "[0,0,0]");
}

TEST_CASE("a value for each list is broadcast across tile edges", "[elementwise]") {
  ON_EVERY_DEVICE();
  Lists<Index> lists = random_lists<Index>(-9, 9);
  const Array x = on(device, lists);
  for (std::vector<Index>& list : lists) {
    for (Index& item : list) item = item > 0 ? item * std::ssize(list) : -1;
  }
  CHECK(first_difference(where(x > 0, x * num(x), -1), lists) == -1);
}

TEST_CASE("regular dimensions broadcast from the innermost", "[elementwise]") {
  ON_EVERY_DEVICE();
  const Array row = on(device, "[10,20]");
  CHECK(to_json(to_regular(on(device, "[[1,2],[3,4]]")) + row) == "[[11,22],[13,24]]");
  CHECK(to_json(on(device, "[[1,2],[3,4]]") + row) == "[[11,12],[23,24]]");
  const Array hollow =
      to_backend(from_dense(nullptr, DType::int64, std::array<Index, 2>{3, 0}), device);
  CHECK(type_of(hollow + row) == "3 * 0 * int64");
  CHECK_THROWS_AS(on(device, "[1,2,3]") + row, ValueError);
}

TEST_CASE("nan_to_num replaces what is not finite, and keeps the dtype", "[elementwise]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, Lists<float>{{NAN, 1.5}, {INFINITY, -INFINITY, NAN}});
  CHECK(to_vector<float>(flatten(nan_to_num(x))) ==
        std::vector{0.0F, 1.5F, FLT_MAX, -FLT_MAX, 0.0F});
  const Array replaced = nan_to_num(x, {.nan = on(device, "[7,8]"), .posinf = 9, .neginf = -9});
  CHECK(to_json(replaced) == "[[7.0,1.5],[9.0,-9.0,8.0]]");
  CHECK(type_of(replaced) == "2 * var * float32");
  const Array records = on(device, R"([{"n":1,"s":"a","x":0.0}])");
  CHECK(to_json(nan_to_num(with_field(records, records["x"] / 0, "x"), {.nan = 2})) ==
        R"([{"n":1,"s":"a","x":2.0}])");
}

TEST_CASE("round and nan_to_none reach every field", "[elementwise]") {
  ON_EVERY_DEVICE();
  const Array records = on(device, R"([{"x": 1.25, "n": [15, 25]}])");
  CHECK(to_json(round(records, 1)) == R"([{"x":1.2,"n":[15,25]}])");
  CHECK(to_json(round(records, -1)) == R"([{"x":0.0,"n":[20,20]}])");
  CHECK(to_json(nan_to_none(with_field(records, sqrt(-records["x"]), "x"))["x"]) == "[null]");
  CHECK(to_string(nan_to_none(records).type()) == "1 * {x: ?float64, n: var * int64}");
}

TEST_CASE("where chooses whole lists by one flag for each", "[elementwise]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1, 2], [], [3]]");
  const Array y = on(device, "[[], [4, 5], [6, 7]]");
  CHECK(to_json(where(num(x) > 0, x, y)) == "[[1,2],[4,5],[3]]");
}

TEST_CASE("isclose scales its tolerance by the second operand", "[compare]") {
  ON_EVERY_DEVICE();
  const Array a = on(device, std::vector<double>{9, 10, INFINITY, 1, NAN});
  const Array b = on(device, std::vector<double>{10, 9, INFINITY, INFINITY, NAN});
  CHECK(to_json(isclose(a, b, {.rtol = 0.105})) == "[true,false,true,false,false]");
  CHECK(to_json(isclose(a, b, {.atol = 1, .equal_nan = true})) == "[true,true,true,false,true]");
  CHECK(to_json(isclose(on(device, "[[1,null],[2]]"), 1)) == "[[true,null],[false]]");
}

TEST_CASE("array_equal is false, and no error, for any difference", "[compare]") {
  ON_EVERY_DEVICE();
  const std::vector<const char*> arrays{"[[1,2],[3]]",
                                        "[[1],[2,3]]",
                                        "[[1,2],[4]]",
                                        "[[1,2],[3],[]]",
                                        "[[1,2],[3,4]]",
                                        "[[1.0,2.0],[3.0]]",
                                        "[[1,null],[3]]",
                                        "[[null,2],[3]]",
                                        "[[1,2],null]",
                                        "[1,2]",
                                        "[]",
                                        R"(["a","bc"])",
                                        R"(["ab","c"])",
                                        R"([{"a":1},null])",
                                        R"([{"a":2},null])",
                                        R"([{"b":1},null])",
                                        R"([{"a":1,"b":1},null])"};
  for (const char* a : arrays) {
    for (const char* b : arrays) {
      CAPTURE(a, b);
      CHECK(array_equal(on(device, a), on(device, b)).get() == (a == b));
    }
  }
}

TEST_CASE("array_equal looks only at what can be seen", "[compare]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2],[3,4]]");
  const Array keep = on(device, "[true,false]");
  const Array other = on(device, "[[1,2],[5,6]]");
  CHECK(array_equal(mask(to_regular(x), keep), mask(to_regular(other), keep)).get());
  CHECK(array_equal(x[x < 3], other[other < 3]).get());
  CHECK_FALSE(array_equal(flatten(x[x < 4]), flatten(other[other < 4])).get());
  CHECK(array_equal(on(device, R"([{"a":1,"b":2}])"), on(device, R"([{"b":2,"a":1}])")).get());

  CHECK_FALSE(array_equal(x, to_regular(x)).get());
  CHECK(array_equal(x, to_regular(x), false, {.check_regular = false}).get());
  CHECK(array_equal(x, values_astype(x, DType::uint8), false, {.dtype_exact = false}).get());
  CHECK_FALSE(array_equal(x * NAN, x * NAN).get());
  CHECK(array_equal(x * NAN, x * NAN, true).get());
  CHECK(almost_equal(x + 0.0, x + 1e-9).get());
  CHECK_FALSE(almost_equal(x + 0.0, x + 1e-9, {.rtol = 0, .atol = 0}).get());
}

TEST_CASE("histograms match plain loops across tile edges", "[histogram]") {
  ON_EVERY_DEVICE();
  // More bins than are counted in scratch, and fewer.
  const Index bins = GENERATE(7, 3000);
  const Lists<Index> xs = random_lists<Index>(-5, static_cast<int>(bins) + 5, 1);
  const Lists<Index> ys = random_lists<Index>(0, 3, 2);
  std::vector<Index> counts(bins);
  std::vector<double> sums(bins);
  Lists<double> cells(bins, std::vector<double>(2));
  const std::vector<Index> seconds = joined(ys);
  for (std::size_t i = 0; const Index value : joined(xs)) {
    const Index second = seconds[i++];
    if (value < 0 || value > bins) continue;
    const Index bin = std::min(value, bins - 1);
    ++counts[bin];
    sums[bin] += 0.5 * static_cast<double>(second);
    if (second > 0) ++cells[bin][second > 1 ? 1 : 0];
  }
  const Array x = on(device, xs);
  const Array y = on(device, ys);
  const Bins regular(bins, 0, static_cast<double>(bins));
  CHECK(first_difference(histogram(x, regular).counts, counts) == -1);
  CHECK(first_difference(histogram(x, regular, y * 0.5).counts, sums) == -1);
  CHECK(first_difference(histogram2d(x, y, regular, std::vector{1.0, 2.0, 3.0}).counts, cells) ==
        -1);
}

TEST_CASE("histograms leave out missing values, and broadcast their weights", "[histogram]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[0,null,4],[],[1]]");
  const Array weights = on(device, "[0.5,7.0,2.0]");
  const auto [counts, edges] = histogram(x, 2, weights);
  CHECK(to_json(counts) == "[2.5,0.5]");
  CHECK(to_json(edges) == "[0.0,2.0,4.0]");
  const Histogram2D map = histogram2d(x, on(device, "[0,0,10]"), 2, 2, weights);
  CHECK(to_json(map.counts) == "[[0.5,2.0],[0.5,0.0]]");
  CHECK(to_json(map.y_edges) == "[0.0,5.0,10.0]");
}

TEST_CASE("bad bins fail at once, and a range of bad data on reading", "[histogram][errors]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, std::vector<double>{1, INFINITY});
  CHECK_THROWS_AS(histogram(x, 0), ValueError);
  CHECK_THROWS_AS(histogram(x, {2, 1.0, 0.0}), ValueError);
  CHECK_THROWS_AS(histogram2d(x, x, {2, 0.0, 1.0}, std::vector{1.0, 0.0}), ValueError);
  CHECK_THROWS_AS(histogram2d(x, x, {Index{1} << 40, 0.0, 1.0}, {Index{1} << 40, 0.0, 1.0}),
                  MemoryError);
  const CallSite site = next_line();
  const Histogram result = histogram(x);
  CHECK_THROWS_MATCHES(to_json(result.counts), ValueError, CalledAt(site));
}

}  // namespace serrate::testing
