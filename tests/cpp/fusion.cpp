// The fusing evaluator against plain loops. Unsigned numbers wrap, so results are exact.
#include <random>

#include "isolation.hpp"

namespace serrate::testing {
namespace {

using Word = std::uint64_t;

std::vector<Word> random_words(Index count, int seed) {
  std::mt19937_64 random(seed);
  std::vector<Word> words(count);
  for (Word& word : words) word = random();
  return words;
}

/// Checks `formula`, which takes a vector of either arrays or numbers, as a map and under a sum.
template <class Formula>
void check_against_loop(int inputs, const Formula& formula) {
  ON_EVERY_DEVICE();
  const Index size = GENERATE(1, 4099);
  CAPTURE(size);
  std::vector<std::vector<Word>> columns;
  std::vector<Array> arrays;
  for (int i = 0; i < inputs; ++i) {
    arrays.push_back(on(device, columns.emplace_back(random_words(size, i))));
  }
  std::vector<Word> expected;
  std::vector<Word> row(inputs);
  Word total = 0;
  for (Index item = 0; item < size; ++item) {
    for (int i = 0; i < inputs; ++i) row[i] = columns[i][item];
    total += expected.emplace_back(formula(row));
  }
  CHECK(sum<Word>(formula(arrays)).get() == total);
  CHECK(to_vector<Word>(formula(arrays)) == expected);
}

}  // namespace

TEST_CASE("a chain with too many instructions for one kernel", "[fusion]") {
  check_against_loop(2, [](const auto& in) {
    auto x = in[0];
    for (int i = 0; i < 300; ++i) x = (x * 3 + in[1]) ^ (x >> 7);
    return x;
  });
}

TEST_CASE("a tree with too many operands for one kernel", "[fusion]") {
  check_against_loop(256, [](auto terms) {
    for (std::size_t count = terms.size() / 2; count > 0; count /= 2) {
      for (std::size_t i = 0; i < count; ++i) terms[i] = terms[2 * i] * 3 - terms[2 * i + 1];
    }
    return terms[0];
  });
}

TEST_CASE("an expression with too many live values for one kernel", "[fusion]") {
  const int width = GENERATE(12, 40, 90);
  CAPTURE(width);
  check_against_loop(1, [=](auto terms) {
    const auto x = terms[0];
    for (int i = 0; i < width; ++i) terms.push_back(terms.back() * x);
    auto result = terms.back();
    for (std::size_t i = 0; i < terms.size(); ++i) {
      result = i % 2 == 0 ? result ^ terms[i] : result - terms[i];
    }
    return result;
  });
}

TEST_CASE("an expression that would be exponential as a tree", "[fusion]") {
  check_against_loop(1, [](const auto& in) {
    auto x = in[0];
    for (int i = 0; i < 60; ++i) x = (x >> 3) + (x ^ (x << 5));
    return x;
  });
}

TEST_CASE("repeated stencils, whose inputs are read at two positions each", "[fusion]") {
  ON_EVERY_DEVICE();
  std::vector<Word> expected = random_words(3000, 0);
  Array x = on(device, expected);
  for (int round = 0; round < 40; ++round) {
    x = x[Range{1}] * 3 - x[Range{0, -1}];
    for (std::size_t i = 0; i + 1 < expected.size(); ++i) {
      expected[i] = expected[i + 1] * 3 - expected[i];
    }
    expected.pop_back();
  }
  CHECK(to_vector<Word>(x) == expected);
}

TEST_CASE("a hundred outputs share a few kernels", "[fusion]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const std::vector<Word> words = random_words(1001, 0);
  const Array x = computed(on(device, words));
  std::vector<Array> outputs;
  for (int i = 0; i < 100; ++i) outputs.push_back((x * x) ^ i);
  evaluate(outputs).wait();
  CHECK(stats().launches <= 10);
  for (Word i = 0; i < 100; ++i) {
    std::vector<Word> expected = words;
    for (Word& word : expected) word = (word * word) ^ i;
    REQUIRE(to_vector<Word>(outputs[i]) == expected);
  }
}

TEST_CASE("a fused expression is one launch, and stores only its result", "[fusion]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  constexpr Index size = 100'000;
  const Array pt = computed(on(device, std::vector<float>(size, 2)));
  const Array eta = computed(on(device, std::vector<float>(size, 1)));
  const Index before = stats().bytes_in_use;

  const Array mass = sqrt(2 * pt * pt * (cosh(eta + eta) - cos(eta - eta)));
  evaluate(mass).wait();
  CHECK(stats().launches == 1);
  CHECK(stats().peak_bytes - before == size * 4);
  CHECK_THAT(to_vector<float>(mass).back(), Catch::Matchers::WithinRel(4 * std::sinh(1.F), 1e-5F));
}

TEST_CASE("a map and a mask of narrow numbers start and end anywhere", "[fusion]") {
  ON_EVERY_DEVICE();
  const Index size = GENERATE(511, 512, 5000);
  const Index start = GENERATE(0, 1, 4);
  std::vector<std::int32_t> numbers;
  for (const Word word : random_words(size + start, 1))
    numbers.push_back(static_cast<std::int32_t>(word % 1000));
  std::vector<float> reals;
  std::vector<float> products;
  std::vector<bool> flags;
  std::vector<std::int32_t> kept;
  for (Index i = 0; i < size; ++i) {
    const std::int32_t number = numbers[start + i];
    products.push_back(static_cast<float>(number) * reals.emplace_back(static_cast<float>(i % 7)));
    flags.push_back(number > 400);
    if (flags.back()) kept.push_back(number);
  }
  const Array x = on(device, numbers)[Range{start}];
  CHECK(to_vector<float>(values_astype(x, DType::float32) * on(device, reals)) == products);
  CHECK(to_vector<bool>(x > 400) == flags);
  CHECK(to_vector<std::int32_t>(x[x > 400]) == kept);
}

TEST_CASE("a load that nothing reads does not disturb the next", "[fusion]") {
  ON_EVERY_DEVICE();
  std::vector<float> numbers;
  for (int i = 0; i < 4096; ++i) numbers.push_back(static_cast<float>(i % 4));
  const Array x = on(device, numbers);
  const AsyncValue<float> least = sum(on(device, std::vector<float>{0.5F, 0.5F}));
  CHECK(least.get() == 1);
  const Array kept = x > 1;
  const Array a = x[kept];
  const Array b = computed(x + 10)[kept];
  // The mask's positions are loaded for this, whose items are all the same.
  const Array limit = (ones_like(x) * least)[kept];
  const Array chosen = where(a > limit, b, ones_like(a) * least);
  CHECK(to_vector<float>(a).size() == 2048);
  const std::vector<float> expected = to_vector<float>(b);
  CHECK(to_vector<float>(chosen) == expected);
}

TEST_CASE("a field that is not used is not computed", "[fusion]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(on(device, "[[1.0,2.0],[3.0]]"));
  const Array records = zip({{"plain", x}, {"dear", exp(x) + sum(x, 1)}});
  evaluate(records["plain"]).wait();
  CHECK(stats().launches == 0);
}

TEST_CASE("a dear value that is used again is kept, not recomputed", "[fusion]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  constexpr Index size = 100'000;
  const Array x = computed(on(device, std::vector<double>(size, 0)));
  const Index before = stats().bytes_in_use;
  const Array dear = exp(sin(x)) + cosh(x);

  CHECK(sum<double>(dear).get() == 2 * size);
  CHECK(settled_bytes() - before < size);
  for (int use = 2; use < 5; ++use) CHECK(sum<double>(dear * use).get() == 2 * size * use);
  CHECK(settled_bytes() - before == size * 8);
}

}  // namespace serrate::testing
