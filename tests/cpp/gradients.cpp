// The C++ faces of gradients, plans and distances. The Python tests check each gradient rule.
#include "isolation.hpp"

namespace serrate::testing {

TEST_CASE("the gradient of an array has its lists and missing values", "[gradients]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(on(device, "[[1.0,null,2.0],[],null,[3.0]]"));
  StreamGate gate(own.stream);
  const auto [value, gradient] = value_and_grad([](const Array& v) { return sum(1 - v * v); })(x);
  CHECK(stats().caller_waits == 0);
  gate.open();
  CHECK(value.get<double>() == -11);
  CHECK(to_json(gradient) == "[[-2.0,null,-4.0],[],null,[-6.0]]");
}

TEST_CASE("gradients by name and by position", "[gradients]") {
  ON_EVERY_DEVICE();
  const Array a = on(device, "[[0.0,0.0],[3.0,4.0]]");
  const Array b = on(device, "[[0.0,0.0]]");
  const auto by_name =
      value_and_grad([](const Parameters& p) { return sum(cdist(p.at("a"), p.at("b")) * 5); });
  const auto [value, gradient] = by_name(Parameters{{"b", b}, {"a", a}});
  CHECK(value.get<double>() == 25);
  CHECK(to_json(gradient.at("a")) == "[[0.0,0.0],[3.0,4.0]]");
  CHECK(to_json(gradient.at("b")) == "[[-3.0,-4.0]]");

  const auto by_position =
      value_and_grad([](const std::vector<Array>& p) { return sum(p[0] * stop_gradient(p[1])); });
  const std::vector<Array> slopes = by_position(std::vector{a, a}).gradient;
  CHECK(to_json(slopes[0]) == to_json(a));
  CHECK(to_json(slopes[1]) == "[[0.0,0.0],[0.0,0.0]]");
}

TEST_CASE("an operation without a gradient rule is named, with its line", "[gradients]") {
  ON_EVERY_DEVICE();
  const CallSite site = next_line();
  const auto loss = [](const Array& x) { return sum(cumprod(x)); };
  CHECK_THROWS_MATCHES(value_and_grad(loss)(on(device, "[1.0]")), NotImplementedError,
                       CalledAt(site));
}

TEST_CASE("a plan calls its function once, and blames its lines", "[plans]") {
  ON_EVERY_DEVICE();
  int calls = 0;
  CallSite site;
  const Plan leading([&](const std::vector<Array>& in) {
    ++calls;
    site = next_line();
    return std::vector{in[0][{every, 0}] * 2};
  });
  CHECK(to_json(leading({on(device, "[[1],[2,3]]")})[0]) == "[2,4]");
  CHECK_THROWS_MATCHES(to_json(leading({on(device, "[[1],[]]")})[0]), IndexError, CalledAt(site));
  CHECK_THAT(explain(leading({on(device, "[[4,5,6],[7]]")})), ContainsSubstring("multiply"));
  CHECK(calls == 1);
  CHECK_THROWS_AS(leading({}), TypeError);
}

}  // namespace serrate::testing
