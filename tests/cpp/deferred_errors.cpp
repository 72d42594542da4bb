// When errors are raised, what they say, and what they leave unharmed.
#include <thread>

#include "isolation.hpp"

namespace serrate::testing {

TEST_CASE("an error of type raises at the call, while the stream is held", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const StreamGate gate(own.stream);
  const Array events = on(device, R"([[{"x":1}],[]])");

  CHECK_THROWS_MATCHES(events["y"], FieldNotFoundError, CalledAt(Here::current()));
  CHECK_THROWS_MATCHES(num(events, 2), AxisError, CalledAt(Here::current()));
  CHECK_THROWS_MATCHES(sqrt(events), TypeError, CalledAt(Here::current()));
  CHECK_THROWS_MATCHES(events["x"] + on(device, "[1,2,3]"), ValueError, CalledAt(Here::current()));
}

TEST_CASE("an error in the data gives the fault, the call and the read", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array lists = on(device, "[[1,2],[],[3]]");
  const CallSite call = next_line();
  const Array leading = lists[{every, 0}];
  const Array later = sum(sqrt(leading * 2)[leading > 0] + 1);

  const CallSite read = next_line();
  const ErrorFacts facts = error_of([&] { return to_list(later); }).value();
  CHECK(facts.kind == ErrorKind::index);
  CHECK(facts.list == 1);
  CHECK(facts.value == 0);
  const auto place = [](CallSite site) { return site.file + (':' + std::to_string(site.line)); };
  CHECK(Error(facts).what() ==
        "index 0 is out of range for list 1, which has 0 elements\n"
        "  in slice [:, 0] of 3 * var * int64 on " +
            to_string(device) + "\n  called at   " + place(call) + "\n  reported by to_list at " +
            place(read) + "\n  hint: firsts() gives a missing value for an empty list");
}

TEST_CASE("every read raises the error, each time, and nothing else does", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const CallSite site = next_line();
  const Array bad = failing(device);
  const AsyncResult started = evaluate(bad);
  while (!started.is_ready()) std::this_thread::yield();

  // The worker has found the error by now.
  CHECK(is_ready(bad));
  CHECK(bad.size() == 3);
  const Array kept = bad[bad > 1];
  const AsyncValue<Index> total = sum(kept);
  for (int time = 0; time < 2; ++time) {
    CHECK_THROWS_MATCHES(to_json(bad), IndexError, CalledAt(site));
    CHECK_THROWS_MATCHES(to_vector<Index>(bad), IndexError, CalledAt(site));
    CHECK_THROWS_MATCHES(to_backend(bad, "cpu"), IndexError, CalledAt(site));
    CHECK_THROWS_MATCHES(kept.size(), IndexError, CalledAt(site));
    CHECK_THROWS_MATCHES(read_type(kept), IndexError, CalledAt(site));
    CHECK_THROWS_MATCHES(total.get(), IndexError, CalledAt(site));
    CHECK_THROWS_MATCHES(started.wait(), IndexError, CalledAt(site));
  }
}

TEST_CASE("an operator names the caller's line", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array a = on(device, "[[1],[2,3],[4]]");
  const Array b = on(device, "[[1],[2],[3,4]]");
  const CallSite site = next_line();
  const Array total = a + b;

  const ErrorFacts facts = error_of([&] { return to_json(-total * 2); }).value();
  CHECK_THAT(ValueError(facts), CalledAt(site));
  CHECK(facts.operation == "add");
  CHECK(facts.list == 1);
}

TEST_CASE("an error in a fused kernel names the operation at fault", "[errors][fusion]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = on(device, "[3,2,1,0]");
  const CallSite site = next_line();
  const Array powers = power(x + 1, x - 2);

  const ErrorFacts facts = error_of([&] { return to_json(powers * 5 + x); }).value();
  CHECK_THAT(ValueError(facts), CalledAt(site));
  CHECK(facts.operation == "power");
  CHECK(facts.value == -1);
}

TEST_CASE("the earliest operation and the lowest position win", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  constexpr Index size = 300'000;
  std::vector<Index> positions(size, 0);
  for (Index i = 123'457; i < size; ++i) positions[i] = i;
  const Array values = on(device, "[10,20,30]");
  const CallSite site = next_line();
  const Array earlier = values[on(device, positions)];
  const Array later = failing(device);
  evaluate(later);

  const ErrorFacts facts = error_of([&] { return (sum(later) + sum(earlier)).get(); }).value();
  CHECK_THAT(IndexError(facts), CalledAt(site));
  CHECK(facts.value == 123'457);
  CHECK_THROWS_MATCHES(to_host(std::array{later, earlier}), IndexError, CalledAt(site));
  // The error that lost is still to be raised.
  CHECK_THROWS_MATCHES(synchronize(), IndexError, says("list 1"));
}

TEST_CASE("one bad operation in a long queue is reported, and harms no other", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array lists = on(device, "[[1,2],[3,4,5]]");
  const bool started_singly = GENERATE(false, true);
  constexpr int count = 200;
  constexpr int bad = 137;
  std::vector<Array> results;
  {
    const StreamGate gate(own.stream);
    for (int i = 0; i < count; ++i) {
      results.push_back((lists + i)[Slice({every, i == bad ? 2 : 1}, CallSite("queue", i))]);
      if (started_singly) evaluate(results.back());
    }
  }
  CHECK_THROWS_MATCHES(synchronize(), IndexError, CalledAt({"queue", bad}));
  for (int i = 0; i < count; ++i) {
    if (i != bad) REQUIRE(to_vector<int>(results[i]) == std::vector{2 + i, 4 + i});
  }
}

TEST_CASE("work that depends on a failure is skipped", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array bad = failing(device);
  CHECK_THROWS_AS(to_json(bad), IndexError);
  reset_stats();
  CHECK_THROWS_AS(to_json(combinations(bad[bad > 0], 2, {.axis = 0})), IndexError);
  CHECK(stats().launches == 0);
}

TEST_CASE("arrays that are started together fail apart", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array good = on(device, "[1,2,3]") * 2;
  CHECK_THROWS_AS(evaluate(failing(device), good).wait(), IndexError);
  CHECK(to_json(good) == "[2,4,6]");
}

TEST_CASE("synchronize raises each error that no read has, once and in order", "[errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  static_cast<void>(failing(device, {"dropped", 1}));
  const Array read = failing(device, {"read", 2});
  const Array kept = failing(device, {"kept", 3}) + 1;
  CHECK_THROWS_MATCHES(to_json(read), IndexError, CalledAt({"read", 2}));

  CHECK_THROWS_MATCHES(synchronize(), IndexError, CalledAt({"dropped", 1}));
  CHECK_THROWS_MATCHES(synchronize(), IndexError, CalledAt({"kept", 3}));
  CHECK_NOTHROW(synchronize());
  CHECK_THROWS_MATCHES(to_json(kept), IndexError, CalledAt({"kept", 3}));
  CHECK_NOTHROW(synchronize());
}

TEST_CASE("an error follows its array to another stream or device", "[errors][streams]") {
  ON_EVERY_DEVICE();
  const Device destination = GENERATE(from_range(devices()));
  CAPTURE(destination);
  const OwnStream own(device);
  const CallSite site = next_line();
  const Array bad = failing(device);
  const Array kept = bad[bad > 0];
  {
    const Stream other(destination);
    const StreamScope scope(other);
    const Array good = on(destination, "[[1],[2]]")[{every, 0}];
    const Array moved = to_backend_async(kept, destination) + good;
    const ErrorFacts facts = error_of([&] { return to_json(moved); }).value();
    CHECK_THAT(IndexError(facts), CalledAt(site));
    CHECK(facts.device == to_string(device));
    CHECK(to_json(good) == "[1,2]");
    CHECK_NOTHROW(other.synchronize());
  }
  CHECK_NOTHROW(own.stream.synchronize());
}

}  // namespace serrate::testing
