#include "support.hpp"

namespace serrate::testing {

TEST_CASE("where gives the positions at which a condition holds", "[structure]") {
  ON_EVERY_DEVICE();
  CHECK(to_json(where(on(device, "[true,null,false,true]")).at(0)) == "[0,3]");
  const std::vector<Array> cells = where(on(device, "[[0,2,null],null,[1,0,5]]"));
  REQUIRE(cells.size() == 2);
  CHECK(to_json(cells[0]) == "[0,2,2]");
  CHECK(to_json(cells[1]) == "[1,0,2]");
  CHECK(to_string(read_type(cells[1])) == "3 * int64");
  CHECK_THROWS_MATCHES(where(on(device, R"(["a"])")), TypeError, says("does not take string"));
  const CallSite site = next_line();
  const Array ragged = where(on(device, "[[1],[1,1]]"))[0];
  CHECK_THROWS_MATCHES(to_json(ragged), ValueError, CalledAt(site));
}

TEST_CASE("stack makes items of arrays and of single values", "[structure]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[1,2]");
  CHECK(to_json(stack({x, on(device, "[3.5]")})) == "[[1.0,2.0],[3.5]]");
  CHECK(to_json(stack({x[1], x[0]})) == "[2,1]");
  CHECK_THROWS_MATCHES(stack({}), ValueError, says("at least one item"));
}

TEST_CASE("clip takes numbers, arrays or no bound", "[elementwise]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,5,null],[9]]");
  CHECK(to_json(clip(x, 2, 6)) == "[[2,5,null],[6]]");
  CHECK(to_json(clip(x, std::nullopt, on(device, "[3,20]"))) == "[[1,3,null],[9]]");
  const Array bytes = values_astype(x, DType::uint8);
  CHECK(to_json(clip(bytes, -5, 300)) == to_json(x));
  CHECK_THROWS_AS(clip(bytes, 300, std::nullopt), OverflowError);
}

}  // namespace serrate::testing
