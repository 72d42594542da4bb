// The CPU's transcendental functions, against the bounds in docs/devices.md. CTest runs these for
// each instruction set.
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <random>

#include "support.hpp"

namespace serrate::testing {
namespace {

/// A type in which the C library's results count as exact for `T`.
template <class T>
using Wider = std::conditional_t<std::is_same_v<T, float>, double, long double>;

template <class T>
struct MathsFunction {
  const char* name;
  int arity;
  /// In units in the last place.
  double bound;
  Wider<T> (*exact)(Wider<T>, Wider<T>);
};

template <class T>
std::vector<MathsFunction<T>> maths_functions() {
#define UNARY(name, in_c, bound)                              \
  {                                                           \
    name, 1, bound, [](auto x, auto) { return std::in_c(x); } \
  }
#define BINARY(name, in_c, bound)                                  \
  {                                                                \
    name, 2, bound, [](auto x, auto y) { return std::in_c(x, y); } \
  }
  return {UNARY("exp", exp, 1),         UNARY("exp2", exp2, 1),        UNARY("expm1", expm1, 1),
          UNARY("log10", log10, 1),     UNARY("log1p", log1p, 3.5),    UNARY("cbrt", cbrt, 1),
          BINARY("power", pow, 1),      BINARY("hypot", hypot, 1.5),   UNARY("log", log, 3.5),
          UNARY("log2", log2, 3.5),     UNARY("sin", sin, 3.5),        UNARY("cos", cos, 3.5),
          UNARY("tan", tan, 3.5),       UNARY("arcsin", asin, 3.5),    UNARY("arccos", acos, 3.5),
          UNARY("arctan", atan, 3.5),   BINARY("arctan2", atan2, 3.5), UNARY("sinh", sinh, 3.5),
          UNARY("cosh", cosh, 3.5),     UNARY("tanh", tanh, 3.5),      UNARY("arcsinh", asinh, 3.5),
          UNARY("arccosh", acosh, 3.5), UNARY("arctanh", atanh, 3.5),  UNARY("erf", erf, 3.5),
          UNARY("erfc", erfc, 3.5)};
#undef UNARY
#undef BINARY
}

/// The values at which a function, or the way to compute it, changes; with both signs.
template <class T>
std::vector<T> special_reals() {
  using Limits = std::numeric_limits<T>;
  constexpr T pi = std::numbers::pi_v<T>;
  const T most_exponent = std::log(Limits::max());
  std::vector<T> values{0,
                        Limits::denorm_min(),
                        3 * Limits::denorm_min(),
                        Limits::min(),
                        std::sqrt(Limits::min()),
                        Limits::epsilon(),
                        0.5,
                        1 - Limits::epsilon() / 2,
                        1,
                        1 + Limits::epsilon(),
                        pi / 2,
                        2,
                        3,
                        pi,
                        most_exponent - T(0.01),
                        most_exponent + T(0.69),
                        most_exponent + T(0.7),
                        1 / Limits::epsilon() + 1,
                        0x1p31,
                        0x1p60,
                        T(1e22),
                        2 * std::sqrt(Limits::max()),
#ifdef SERRATE_OLD_SLEEF  // Before 3.8, `power` overflows slightly too early.
                        Limits::max() / 2,
#else
                        Limits::max(),
#endif
                        Limits::infinity(),
                        Limits::quiet_NaN()};
  for (const T value : std::vector(values)) values.push_back(-value);
  return values;
}

/// Reals of every size, with more of them where the functions bend or are about to overflow.
template <class T>
std::vector<T> random_reals(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 engine(seed);
  const auto between = [&](double low, double high) {
    return static_cast<T>(std::uniform_real_distribution(low, high)(engine));
  };
  const double most_exponent = std::log(Limits::max());
  std::vector<T> values;
  for (int i = 0; i < 600; ++i) {
    const T near_one = 1 + std::copysign(std::exp2(between(-Limits::digits, 0)), between(-1, 1));
    for (const T size :
         {between(0, 1), between(0, 8), std::round(between(0, 40)), near_one,
          std::exp2(between(-30, 30)), between(0, 1.2 * most_exponent),
          between(most_exponent - 1, most_exponent + 1),
          std::exp2(between(Limits::min_exponent - Limits::digits, Limits::max_exponent))}) {
      values.push_back(engine() % 2 == 0 ? size : -size);
    }
  }
  std::ranges::shuffle(values, engine);
  return values;
}

template <class T>
struct Arguments {
  std::vector<T> x = random_reals<T>(1);
  std::vector<T> y = random_reals<T>(2);

  explicit Arguments(int arity) {
    const std::vector<T> special = special_reals<T>();
    for (const T first : special) {
      for (const T second : arity == 1 ? std::vector<T>{0} : special) {
        x.push_back(first);
        y.push_back(second);
      }
    }
  }
};

template <class T>
std::vector<T> results_of(const MathsFunction<T>& function, const std::vector<T>& x,
                          const std::vector<T>& y) {
  std::vector<Operand> operands{from_values(x)};
  if (function.arity == 2) operands.emplace_back(from_values(y));
  return to_vector<T>(ufunc(function.name, operands));
}

/// The error in units in the last place; infinite for a wrong sign, NaN or infinity.
template <class T>
double last_places(T found, Wider<T> exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(found))
    return std::isnan(exact) && std::isnan(found) ? 0 : INFINITY;
  if (std::signbit(exact) != std::signbit(found)) return INFINITY;
  if (exact == 0 || std::isinf(static_cast<T>(exact)))
    return found == static_cast<T>(exact) ? 0 : INFINITY;
  const int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent) - Limits::digits;
  return static_cast<double>(std::ldexp(std::fabs(found - exact), -exponent));
}

}  // namespace

TEMPLATE_TEST_CASE("the CPU's maths functions keep their bounds", "[maths]", float, double) {
  for (const MathsFunction<TestType>& function : maths_functions<TestType>()) {
    const auto [x, y] = Arguments<TestType>(function.arity);
    const std::vector<TestType> found = results_of(function, x, y);
    std::vector<double> errors;
    for (std::size_t i = 0; i < x.size(); ++i)
      errors.push_back(last_places(found.at(i), function.exact(x[i], y[i])));
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    INFO(function.name << std::hexfloat << '(' << x[worst] << ", " << y[worst] << ") gave "
                       << found[worst]);
    CHECK(errors[worst] <= function.bound);
  }
}

TEMPLATE_TEST_CASE("a maths function's result depends on neither its place nor its neighbours",
                   "[maths]", float, double) {
  // Each run fills the widest vector at least once, and ends at another place in vectors and tiles.
  constexpr std::size_t run = 31;
  const auto repeated = [](const std::vector<TestType>& values) {
    std::vector<TestType> runs;
    for (const TestType value : values) runs.insert(runs.end(), run, value);
    return runs;
  };
  Arguments<TestType> some(2);
  for (std::vector<TestType>* values : {&some.x, &some.y}) {
    std::ranges::shuffle(*values, std::mt19937(1));
    values->resize(1001);
  }
  const std::vector<TestType> x = repeated(some.x);
  const std::vector<TestType> y = repeated(some.y);
  for (const MathsFunction<TestType>& function : maths_functions<TestType>()) {
    const std::vector<TestType> mixed = repeated(results_of(function, some.x, some.y));
    const std::vector<TestType> alone = results_of(function, x, y);
    CAPTURE(function.name);
    REQUIRE(mixed.size() == alone.size());
    CHECK(std::memcmp(mixed.data(), alone.data(), alone.size() * sizeof(TestType)) == 0);
  }
}

TEMPLATE_TEST_CASE("whole powers, roots and logarithms are exact on the CPU", "[maths]", float,
                   double) {
  using Reals = std::vector<TestType>;
  const auto reals = [](const Reals& values) { return from_values(values); };
  CHECK(to_vector<TestType>(power(reals({2, -3, 10, 81}), reals({-4, 5, 7, 0.25}))) ==
        Reals{0.0625, -243, 1e7, 3});
  CHECK(to_vector<TestType>(hypot(reals({3, 5, -20, 0}), reals({4, 12, 21, 7}))) ==
        Reals{5, 13, 29, 7});
  CHECK(to_vector<TestType>(cbrt(reals({27, -125, 1e6}))) == Reals{3, -5, 100});
  CHECK(to_vector<TestType>(log10(reals({10, 1e3, 1e7}))) == Reals{1, 3, 7});
  CHECK(to_vector<TestType>(log2(reals({0.125, 8, 0x1p29}))) == Reals{-3, 3, 29});
  CHECK(to_vector<TestType>(exp2(reals({-3, 0, 29}))) == Reals{0.125, 1, 0x1p29});
}

TEST_CASE("a product is rounded before it is added", "[maths]") {
  // The square is 1 + 2^-29 + 2^-60, whose last term only a fused multiply-add would keep.
  const Array x = from_values(std::vector<double>(100, 1 + 0x1p-30));
  CHECK(to_vector<double>(x * x - (1 + 0x1p-29)) == std::vector<double>(100, 0));
}

}  // namespace serrate::testing
