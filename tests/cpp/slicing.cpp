#include <cstdint>
#include <numeric>

#include "support.hpp"

using namespace serrate;
using namespace serrate::testing;

TEST_CASE("integers pick from each dimension, from the end if negative", "[slice]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2,3],[4],[5,6]]");
  CHECK(to_json(x[0]) == "[1,2,3]");
  CHECK(to_json(x[{-1, -2}]) == "5");
  CHECK(to_json(x[{every, -1}]) == "[3,4,6]");
  CHECK(to_json(x[argmax(num(x))]) == "[1,2,3]");
  CHECK_THROWS_AS(x[3], IndexError);
  CHECK_THROWS_MATCHES((x[{0, 0, 0}]), IndexError, says("too many indexes"));
}

TEST_CASE("ranges follow Python's rules in each list", "[slice]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2,3,4],[],[5,6]]");
  CHECK(to_json(x[Range{1}]) == "[[],[5,6]]");
  CHECK(to_json(x[{every, Range{1, 3}}]) == "[[2,3],[],[6]]");
  CHECK(to_json(x[{every, Range{-3}}]) == "[[2,3,4],[],[5,6]]");
  CHECK(to_json(x[{Range{.step = -1}, Range{.step = -2}}]) == "[[6],[],[4,2]]");
  CHECK(to_json(x[{every, Range{INT64_MIN, INT64_MAX, INT64_MAX}}]) == "[[1],[],[5]]");
}

TEST_CASE("a zero step is refused at once", "[slice][errors]") {
  ON_EVERY_DEVICE();
  CHECK_THROWS_AS((on(device, "[[1,2]]")[{every, Range{.step = 0}}]), ValueError);
}

TEST_CASE("an ellipsis skips dimensions and a new axis adds one", "[slice]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[[1,2],[3]],[]]");
  CHECK(to_json(x[{ellipsis, 0}]) == "[[1,3],[]]");
  CHECK(to_string(x[{every, new_axis}].type()) == "2 * 1 * var * var * int64");
  CHECK_THROWS_AS((x[{ellipsis, ellipsis}]), IndexError);
}

TEST_CASE("fields are selected at any depth and in any order with other items", "[slice]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, R"([[{"a":1,"b":{"c":2}}],[],[null]])");
  CHECK(to_json(x["a"]) == "[[1],[],[null]]");
  CHECK(to_json(x[{"b", 0, "c"}]) == "[2]");
  CHECK(x[Fields{"b", "a"}].fields() == std::vector<std::string>{"b", "a"});
  CHECK_THROWS_MATCHES(x["z"], FieldNotFoundError, says("the fields a, b"));
}

TEST_CASE("flat masks and positions select rows, and may be missing", "[slice]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2],[],[3,4,5]]");
  CHECK(to_json(x[on(device, "[true,false,true]")]) == "[[1,2],[3,4,5]]");
  CHECK(to_json(x[on(device, "[null,false,true]")]) == "[null,[3,4,5]]");
  CHECK(to_json(x[on(device, "[2,null,-3]")]) == "[[3,4,5],null,[1,2]]");
  CHECK(to_json(x[{on(device, "[0,2]"), on(device, "[1,-1]")}]) == "[2,5]");
  CHECK_THROWS_AS(x[on(device, "[true,false]")], IndexError);
  CHECK_THROWS_AS(x[on(device, "[0.5]")], TypeError);
}

TEST_CASE("jagged masks and positions select within lists", "[slice]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2],[],[3,4,5]]");
  CHECK(to_json(x[x > 1]) == "[[2],[],[3,4,5]]");
  CHECK(to_json(x[on(device, "[[1,1],null,[null,-1]]")]) == "[[2,2],null,[null,5]]");
  CHECK_THROWS_MATCHES(to_json(x[on(device, "[[true],[],[true,true,true]]")]), IndexError,
                       says("list 0"));
}

TEST_CASE("an index out of range is named, never wraps round and harms nothing",
          "[slice][errors]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[10,20,30]");
  CHECK_THROWS_MATCHES(to_json(x[on(device, "[0,4]")]), IndexError,
                       says("index 4 is out of range for an array of length 3"));
  CHECK_THROWS_AS(to_json(x[on(device, std::vector<std::uint64_t>{UINT64_MAX})]), IndexError);
  CHECK(to_json(x) == "[10,20,30]");
  CHECK(to_json(sum(on(device, "[[1,2],[3]]"), 1)) == "[3,3]");
}

TEST_CASE("an empty list's error survives the operations after it", "[slice][errors]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2],[],[3]]");
  const CallSite site = next_line();
  const Array leading = x[{every, 0}];
  const Array later = singletons(fill_none(leading + 1, 0));
  CHECK_THROWS_MATCHES(to_json(later), IndexError, CalledAt(site));
  CHECK_THROWS_MATCHES(to_json(later), IndexError, says("list 1"));
}

TEST_CASE("an item that could be missing has a length only if it is not", "[slice]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2],null]");
  CHECK(x[0].size() == 2);
  CHECK(to_json(is_missing(x[0])) == "false");
  CHECK(to_json(is_missing(x[1])) == "true");
  CHECK(to_json(x[1]) == "null");
  CHECK_THROWS_AS(x[1].size(), TypeError);
}

TEST_CASE("a mask keeps the order of many items", "[slice]") {
  ON_EVERY_DEVICE();
  const Index count = GENERATE(511, 1024, 1921, 4097);
  std::vector<Index> values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), 0);
  const Array x = on(device, values);
  std::erase_if(values, [](Index value) { return value % 3 == 0; });
  CHECK(to_vector<Index>(x[x % 3 > 0]) == values);
}
