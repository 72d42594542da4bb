#include "support.hpp"

namespace serrate::testing {

TEST_CASE("parameters have one spelling, and null removes one", "[parameters]") {
  const NodeParameters given =
      NodeParameters::from_json(R"({"b":[1,2.50,{"c":"\u0041"}],"a":null})");
  CHECK(given.to_json() == R"({"b": [1, 2.5, {"c": "A"}]})");
  CHECK(given.with("b", "null").empty());
  CHECK(given.with("x", "1").with("y", "2") == given.with("y", "2").with("x", "1"));
  CHECK(given.with("x", "1").shared_with(given.with("x", "2")) == given);
  CHECK(given.with("x", R"("a\"b")").find_string("x") == "a\"b");
}

TEST_CASE("parameters that are no JSON, or too deep, are refused", "[parameters][errors]") {
  CHECK_THROWS_MATCHES(NodeParameters::from_json("[1]"), ValueError, says("JSON object"));
  for (const std::string& json : {std::string("GeV"), std::string(R"(1,"other":2)"),
                                  std::string(100, '[') + std::string(100, ']')}) {
    CHECK_THROWS_MATCHES(NodeParameters().with("unit", json), ValueError, says("must be JSON"));
  }
}

TEST_CASE("parameters follow their nodes through selections and joins", "[parameters]") {
  ON_EVERY_DEVICE();
  const Array pt = with_parameter(on(device, "[1.5,2.5,3.5]"), "unit", R"("GeV")");
  const NodeParameters jet = NodeParameters().with("collection", R"("Jet")");
  const Array jets =
      unflatten(zip({{"pt", pt}}, {.with_name = "Jet", .parameters = jet}), on(device, "[2,1]"));
  const Array kept = concatenate({jets[jets["pt"] > 2], jets});
  CHECK(to_string(read_type(kept)) == R"(4 * var * Jet[pt: float64[parameters={"unit": "GeV"}], )"
                                      R"(parameters={"collection": "Jet"}])");
  CHECK(read_type(from_buffers(to_buffers(kept))) == read_type(kept));
  CHECK(parameters(kept).empty());
  CHECK(record_name(kept) == "Jet");
  CHECK(record_parameters(kept) == jet.with("__record__", R"("Jet")"));
  CHECK(purelist_parameter(kept["pt"], "unit") == R"("GeV")");
  CHECK(to_string(read_type(without_parameters(kept))) == "4 * var * {pt: float64}");
  CHECK(parameters(concatenate({pt, on(device, "[0.5]")})).empty());
  CHECK_THROWS_MATCHES(with_parameter(pt[0], "unit", "1"), TypeError, says("a single float64"));
}

}  // namespace serrate::testing
