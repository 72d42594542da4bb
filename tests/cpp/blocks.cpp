// Blocks of rows against whole columns. The wide teams and the sanitizers run these too.
#include <cstdlib>
#include <random>

#include "support.hpp"

namespace serrate::testing {
namespace {

/// Sets the planner's passes for a scope.
class WithPasses {
 public:
  explicit WithPasses(const std::string& setting) { set_passes("verify," + setting); }
  WithPasses(const WithPasses&) = delete;
  WithPasses& operator=(const WithPasses&) = delete;
  ~WithPasses() {
    const char* given = std::getenv("SERRATE_PASSES");  // NOLINT(concurrency-mt-unsafe)
    set_passes(given != nullptr ? given : "");
  }
};

/// Lists of up to five floats, and one of `longest`.
Array particles(Device device, unsigned seed, Index rows, Index longest) {
  std::mt19937 random(seed);
  std::vector<Index> counts;
  std::vector<float> values;
  for (Index row = 0; row < rows; ++row) {
    counts.push_back(row == rows / 2 ? longest : static_cast<Index>(random() % 6));
    for (Index item = 0; item < counts.back(); ++item)
      values.push_back(static_cast<float>(random() % 100'000) / 997);
  }
  const Array lists = unflatten(on(device, values), on(device, counts));
  evaluate(lists).wait();
  return lists;
}

/// Uses every action of a block, and every kind of result.
std::vector<Array> analysis(const Array& jets, const Array& muons) {
  const Array hard = jets[jets > 20];
  const Array sorted = hard[argsort(hard)];
  const Array region = (num(sorted) >= 2) & any(muons > 10, 1);
  const Array chosen = sorted[region];
  const Array pairs = combinations(chosen, 2);
  const Array sums = pairs["0"] + pairs["1"];
  const Array crossed = cartesian({hard, muons});
  const Array weights = prod(hard / 64, 1)[region] - 0.25;
  return {histogram(chosen[{every, 1}], {20, 0.0, 100.0}, weights).counts,
          histogram(sums, {300, 0.0, 200.0}).counts,
          sums,
          argmin(abs(crossed["0"] - crossed["1"]), 1),
          sum(concatenate({hard, muons}, 1), 1),
          max(sums, 1),
          sum(num(pairs))};
}

std::vector<std::string> texts(const std::vector<Array>& results) {
  evaluate(results);
  std::vector<std::string> found;
  found.reserve(results.size());
  for (const Array& result : results) found.push_back(to_json(result));
  return found;
}

}  // namespace

TEST_CASE("blocks of any size give the bits of whole columns", "[blocks]") {
  ON_EVERY_DEVICE();
  const auto [rows, block_rows, longest] = GENERATE(table<Index, int, Index>(
      {{1, 1, 4}, {40, 1, 0}, {300, 127, 9}, {300, 129, 45}, {2500, 1100, 5}}));
  CAPTURE(rows, block_rows, longest);
  const Array jets = particles(device, 1, rows, longest);
  const Array muons = particles(device, 2, rows, 3);
  std::vector<std::string> expected;
  {
    const WithPasses whole("-blocks");
    expected = texts(analysis(jets, muons));
  }
  const WithPasses blocks("block_rows=" + std::to_string(block_rows));
  CHECK(texts(analysis(jets, muons)) == expected);
  if (rows > 1) CHECK_THAT(explain(analysis(jets, muons)), ContainsSubstring("blocks of"));
}

TEST_CASE("a list too long for a block is left to whole columns", "[blocks]") {
  ON_EVERY_DEVICE();
  const Array jets = particles(device, 1, 200, GENERATE(100, 5000));
  const auto results = [&] {
    const Array hard = jets[jets > 20];
    return texts({sum(hard, 1), sort(hard)});
  };
  std::vector<std::string> expected;
  {
    const WithPasses whole("-blocks");
    expected = results();
  }
  const WithPasses blocks("block_rows=50");
  CHECK(results() == expected);
}

TEST_CASE("a fault inside a block names its line and its list", "[blocks]") {
  ON_EVERY_DEVICE();
  const WithPasses blocks("block_rows=2");
  const Array x = on(device, "[[5,1],[7],[9,8],[2,6],[1,2],[4]]");
  const Array hard = x[x > 3];
  const CallSite site = next_line();
  const Array leading = hard[{every, 0}];
  const Array sound = sum(hard, 1);
  evaluate(std::vector{leading, sound});
  CHECK(to_json(sound) == "[5,7,17,6,0,4]");
  CHECK_THROWS_MATCHES(to_json(leading), IndexError, CalledAt(site));
  CHECK_THROWS_MATCHES(to_json(leading), IndexError, says("list 4"));
}

}  // namespace serrate::testing
