#include "isolation.hpp"

namespace serrate::testing {
namespace {

std::string overload(std::int64_t /*value*/) { return "integer"; }
std::string overload(double /*value*/) { return "real"; }

/// Reads on the CPU copy nothing.
Index copies_on(Device device, Index copies) { return device == Device() ? 0 : copies; }

}  // namespace

TEST_CASE("a lazy value converts to its own type alone", "[async_value]") {
  STATIC_CHECK(std::is_convertible_v<AsyncValue<float>, float>);
  STATIC_CHECK_FALSE(std::is_convertible_v<AsyncValue<float>, double>);
  STATIC_CHECK_FALSE(std::is_convertible_v<AsyncValue<Index>, bool>);
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1,2],[4]]");
  CHECK(overload(sum<Index>(x)) == "integer");
  CHECK(overload(sum<double>(x)) == "real");
  CHECK(overload(count(x) / 2) == "real");
  CHECK_THROWS_MATCHES(AsyncValue<Index>(x), TypeError, says("2 * var * int64"));
}

TEST_CASE("lazy values combine on their device, without a wait", "[async_value]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  StreamGate gate(own.stream);
  const Array x = on(device, "[[3.0],[],[4.0]]");
  const AsyncValue<double> norm = sqrt(sum<double>(x * x));
  const AsyncValue<bool> is_long = norm - 1 > count(x);
  const Array scaled = x * norm;
  CHECK(norm.device() == device);
  CHECK(to_string(scaled.type()) == "3 * var * float64");
  gate.open();
  CHECK(norm.get() == 5);
  CHECK(is_long.get());
  CHECK(to_json(scaled) == "[[15.0],[],[20.0]]");
}

TEST_CASE("a lazy value may be missing, or a record", "[async_value]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[4,2]");
  CHECK(min<std::optional<Index>>(x).get() == 2);
  CHECK(min<std::optional<Index>>(x[x > 9]).get() == std::nullopt);
  CHECK_THROWS_AS(min<Index>(x[x > 9]).get(), ValueError);

  const Array records = on(device, R"([{"pt":1.5,"id":7},{"pt":2.5,"id":8}])");
  const AsyncValue<> hardest = records[argmax(records["pt"])];
  CHECK(hardest.get()["id"].as<int>() == 8);
}

TEST_CASE("a loop over lazy values neither waits nor copies", "[async_value]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  Array x = computed(on(device, "[1.0,3.0]"));
  std::vector expected{1.0, 3.0};
  StreamGate gate(own.stream);
  for (int step = 0; step < 300; ++step) {
    x = x - sum(x) * 0.001;
    const double change = (expected[0] + expected[1]) * 0.001;
    for (double& value : expected) value -= change;
  }
  const AsyncResult done = evaluate(x);
  gate.open();
  done.wait();
  CHECK(stats().size_readbacks == 0);
  CHECK(stats().host_copies == 0);
  CHECK_THAT(to_vector<double>(x), Catch::Matchers::Approx(expected));
}

TEST_CASE("a lazy value is copied once", "[async_value]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const AsyncValue<Index> total = sum(on(device, "[1,2]"));
  CHECK(total.get() == 3);
  const StreamGate gate(own.stream);
  CHECK(total.get() == 3);
  CHECK(stats().host_copies == copies_on(device, 1));
}

TEST_CASE("materialize reads lazy and plain values with one wait and one copy", "[async_value]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(on(device, "[1.5,2.5]"));
  CHECK(materialize(7) == 7);
  const auto [total, plain, items] = materialize(sum<double>(x), 7, count(x));
  CHECK(total == 4);
  CHECK(plain == 7);
  CHECK(items == 2);
  CHECK(stats().caller_waits == 1);
  CHECK(stats().host_copies == copies_on(device, 1));
}

TEST_CASE("values that are ready share the copy of the first that is read", "[async_value]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = on(device, "[1,2]");
  std::vector<AsyncValue<Index>> totals;
  for (int i = 0; i < 20; ++i) totals.push_back(sum<Index>(x * i));
  synchronize();
  reset_stats();
  CHECK(totals[0].get() == 0);
  const StreamGate gate(own.stream);
  for (int i = 1; i < 20; ++i) CHECK(totals[i].get() == 3 * i);
  CHECK(stats().host_copies == copies_on(device, 1));
}

}  // namespace serrate::testing
