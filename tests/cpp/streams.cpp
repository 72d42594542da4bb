// What waits and what does not, and how streams, threads and devices meet. A gate holds a stream,
// so a call that waited for it would never return.
#include <atomic>
#include <cstring>
#include <random>
#include <thread>

#include "isolation.hpp"

namespace serrate::testing {

TEST_CASE("no operation waits, even if its size depends on the data", "[streams]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  StreamGate gate(own.stream);
  const Array x = on(device, "[[1,2,3],[],[4,5,6,7]]");
  const Array kept = x[num(x) > 0];
  const auto [a, b] = unzip<2>(combinations(kept[kept != 5], 2));
  const Array products = concatenate({flatten(a * b), drop_none(firsts(x))}) - min(x);
  const Array counts = histogram(products, std::vector{0.0, 10.0, 50.0}).counts;
  const Array on_host = to_backend_async(counts, "cpu");

  CHECK(to_string(products.type()) == "## * int64");
  CHECK_FALSE(evaluate(products, on_host).is_ready());
  CHECK_FALSE(is_ready(counts));
  CHECK(stats().caller_waits == 0);
  gate.open();
  CHECK(to_json(products) == "[1,2,5,23,27,41,0,3]");
  CHECK(to_json(on_host) == "[5,3]");
}

TEST_CASE("the caller waits once for a result, however many sizes it needs", "[streams]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = on(device, "[[1,2,3],[],[4,5,6,7]]");
  const Array odd = x[x % 2 == 1];
  const Array pairs = combinations(odd[num(odd) > 1], 2);

  CHECK(to_json(pairs) == R"([[{"0":1,"1":3}],[{"0":5,"1":7}]])");
  CHECK(stats().caller_waits == 1);
  CHECK(stats().size_readbacks > 1);
  CHECK(pairs.size() == 2);
  CHECK(to_host(std::array{x + 1, odd, num(x)}).size() == 3);
  CHECK(stats().caller_waits == 2);
}

TEST_CASE("the caller's buffer may be overwritten as soon as a copy returns", "[streams]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  // More than the blocks that stage an upload.
  std::vector<Index> buffer(3'000'000, 1);
  StreamGate gate(own.stream);
  const Array ones = on(device, buffer);
  std::memset(buffer.data(), 0, buffer.size() * sizeof(Index));
  gate.open();
  CHECK(sum<Index>(ones).get() == std::ssize(buffer));
}

TEST_CASE("a caller that is far ahead is slowed down", "[streams]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(on(device, "[1,2]"));
  StreamGate gate(own.stream);
  const AsyncResult first = evaluate(x + 1);
  constexpr int bound = 256;
  std::atomic<int> calls = 0;
  bool first_had_ended = false;
  std::jthread caller([&] {
    const StreamScope scope(own.stream);
    for (; calls < bound; ++calls) evaluate(x * (calls + 2));
    first_had_ended = first.is_ready();
  });
  while (calls < bound - 2) std::this_thread::yield();
  gate.open();
  caller.join();
  CHECK(first_had_ended);
}

TEST_CASE("a scope chooses the stream of its own thread", "[streams]") {
  ON_EVERY_DEVICE();
  const Stream shared = current_stream(device);
  {
    const OwnStream own(device);
    CHECK(current_stream(device) == own.stream);
    bool is_shared_elsewhere = false;
    std::thread([&] { is_shared_elsewhere = current_stream(device) == shared; }).join();
    CHECK(is_shared_elsewhere);
  }
  CHECK(current_stream(device) == shared);
}

TEST_CASE("a stream waits for another only where it uses its arrays", "[streams]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(on(device, "[[1,2],[3]]"));
  StreamGate gate(own.stream);
  const Array held = x[x > 1];

  const Stream other(device);
  const StreamScope scope(other);
  CHECK(sum<Index>(on(device, "[4,5]")).get() == 9);
  const Array dependent = held * num(held, 0);
  CHECK_FALSE(is_ready(dependent));
  gate.open();
  CHECK(to_json(dependent) == "[[4],[6]]");
}

TEST_CASE("an array outlives the handle of its stream", "[streams]") {
  ON_EVERY_DEVICE();
  const Array doubled = [&] {
    const OwnStream own(device);
    return on(device, "[1,2]") * 2;
  }();
  CHECK(to_json(doubled + 1) == "[3,5]");
}

TEST_CASE("copies in opposite directions do not wait for each other", "[streams]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Stream host("cpu");
  const StreamScope scope(host);
  Array here = on("cpu", std::vector<Index>(200'000, 0));
  Array there = on(device, std::vector<Index>(200'000, 0));
  for (int round = 0; round < 50; ++round) {
    const Array down = to_backend_async(there + 1, "cpu");
    there = to_backend_async(here + 1, device);
    here = down;
    evaluate(here, there);
  }
  CHECK(min<Index>(here).get() == 50);
  CHECK(min<Index>(there).get() == 50);
}

TEST_CASE("mixing devices is an error that names both", "[streams][errors]") {
  const std::vector<Device> present = devices();
  if (present.size() < 2) SKIP("there is only one device");
  const Array here = on("cpu", "[1]");
  const Array there = on(present[1], "[1]");
  const std::string both = "cpu and " + to_string(present[1]);
  CHECK_THROWS_MATCHES(here + there, ValueError, says(both));
  CHECK_THROWS_MATCHES(here[there], ValueError, says(both));
  CHECK_THROWS_MATCHES(here * sum(there), ValueError, says(both));
  CHECK_THROWS_MATCHES(concatenate({here, there}), ValueError, says(both));
}

TEST_CASE("each wait policy gives results, timeouts and errors", "[streams]") {
  ON_EVERY_DEVICE();
  const std::string name = GENERATE("auto", "spin", "yield", "sleep");
  CAPTURE(name);
  const OwnStream own(device);
  std::thread([&] { own.stream.set_wait_policy(parse_wait_policy(name)); }).join();
  CHECK(to_string(own.stream.wait_policy()) == name);
  CHECK(Stream(device).wait_policy() == WaitPolicy::automatic);

  StreamGate gate(own.stream);
  const Array x = on(device, std::vector<Index>(500'000, 2));
  const AsyncValue<Index> total = sum(x[x > 0]);
  CHECK_FALSE(evaluate(total).wait_for(std::chrono::milliseconds(1)));
  const std::jthread opener([&] { gate.open(); });
  CHECK(total.get() == 1'000'000);
  CHECK_THROWS_AS(to_json(failing(device)), IndexError);
}

TEST_CASE("an unknown wait policy is refused with the choices", "[streams]") {
  CHECK_THROWS_MATCHES(set_wait_policy("poll"), ValueError, says("auto, spin, yield or sleep"));
}

TEST_CASE("the same input gives the same bits, and on the CPU nearly so", "[streams]") {
  ON_EVERY_DEVICE();
  std::mt19937 random(1);
  std::vector<float> values(400'000);
  for (float& value : values) value = std::lognormal_distribution<float>(0, 2)(random);
  const std::vector<Index> offsets{0, 3, 3, 300'001, 300'500, std::ssize(values)};
  const auto sums = [&](Device where) {
    const OwnStream own(where);
    const Array x = from_offsets(offsets, on(where, values));
    const Array weighted = histogram(x, std::vector{0.0, 1.0, 5.0}, x).counts;
    return to_vector<double>(concatenate({sum(x, 1), sum(x - sum(x) * 1e-3F, 1), weighted}));
  };
  const std::vector<double> first = sums(device);
  for (int run = 0; run < 3; ++run) CHECK(sums(device) == first);
  CHECK_THAT(first, Catch::Matchers::Approx(sums("cpu")).epsilon(1e-3));
}

}  // namespace serrate::testing
