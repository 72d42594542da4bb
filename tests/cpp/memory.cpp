// Device memory, its limit, and the bounds on what the runtime keeps.
#include <malloc.h>

#include "isolation.hpp"

namespace serrate::testing {
namespace {

constexpr Index mebibyte = Index{1} << 20;

Array ones(Device device, Index bytes) {
  return on(device, std::vector<Index>(static_cast<std::size_t>(bytes) / sizeof(Index), 1));
}

/// What the process holds from malloc, which is where graphs and queues live.
Index heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
  const struct mallinfo2 heap = mallinfo2();
#else
  const struct mallinfo heap = mallinfo();
#endif
  return static_cast<Index>(heap.uordblks) + static_cast<Index>(heap.hblkhd);
}

/// The most that the heap grows, after a warm-up, over `steps` calls of `step`.
template <class Step>
Index heap_growth(int steps, const Step& step) {
  for (int i = 0; i < 1000; ++i) step();
  const Index before = heap_bytes();
  Index most = 0;
  for (int i = 1001; i <= steps; ++i) {
    step();
    if (i % (steps / 20) == 0) most = std::max(most, heap_bytes() - before);
  }
  return most;
}

}  // namespace

TEST_CASE("memory is freed when its last user ends", "[memory]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  std::optional<Array> x = computed(ones(device, mebibyte));
  StreamGate gate(own.stream);
  const AsyncValue<Index> total = sum(*x);
  evaluate(total);
  x.reset();
  CHECK(stats().bytes_in_use >= own.bytes_before + mebibyte);
  gate.open();
  CHECK(total.get() == mebibyte / 8);
  CHECK(settled_bytes() < own.bytes_before + 1024);
}

TEST_CASE("a steady loop allocates nothing, until the pool is trimmed", "[memory]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(on(device, "[[1,2,3],[],[4,5,6,7]]"));
  const auto step = [&] { return sum<Index>(combinations(x[x > 1], 2)["1"]).get(); };
  for (int i = 0; i < 3; ++i) step();
  reset_stats();
  for (int i = 0; i < 50; ++i) REQUIRE(step() == 41);
  CHECK(stats().device_allocations == 0);
  trim_memory(device);
  step();
  CHECK(stats().device_allocations > 0);
}

TEST_CASE("a result beyond the limit fails at its read, and harms no other", "[memory][errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(ones(device, 4 * mebibyte));
  {
    const MemoryLimit limit(device, 2 * mebibyte);
    const CallSite site = next_line();
    const Array large = x + 1;
    const AsyncValue<Index> total = sum(x);
    const ErrorFacts facts = error_of([&] { evaluate(large, total).wait(); }).value();
    CHECK_THAT(MemoryError(facts), CalledAt(site));
    CHECK(facts.kind == ErrorKind::memory);
    CHECK(facts.value == 4 * mebibyte);
    CHECK_THAT(facts.cause, Catch::Matchers::Matches(".*4194304 bytes .* [0-9]+ in use.*limit.*"));
    CHECK(total.get() == mebibyte / 2);
    CHECK_THROWS_MATCHES(sum(large).get(), MemoryError, CalledAt(site));
    CHECK_NOTHROW(synchronize());
  }
  CHECK(max<Index>(computed(x + 1)).get() == 2);
}

TEST_CASE("short of memory, queued work frees some first", "[memory]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array x = computed(ones(device, 4 * mebibyte));
  const MemoryLimit limit(device, 10 * mebibyte);
  std::vector<AsyncValue<Index>> seconds;
  {
    const StreamGate gate(own.stream);
    for (int i = 0; i < 20; ++i) {
      // The check on the positions holds them until its verdict is known.
      const Array positions = copy(x);
      seconds.emplace_back((x + i)[positions][1]);
      evaluate(seconds.back());
    }
  }
  for (int i = 0; i < 20; ++i) CHECK(seconds[i].get() == 1 + i);
}

TEST_CASE("data far beyond the limit can flow through a loop that never reads", "[memory]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const MemoryLimit limit(device, 24 * mebibyte);
  AsyncValue<Index> total = sum(on(device, "[0]"));
  for (int i = 0; i < 100; ++i) total = total + sum<Index>(ones(device, mebibyte));
  CHECK(total.get() == 100 * mebibyte / 8);
}

TEST_CASE("too many combinations are refused, with their number", "[memory][errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  constexpr Index size = 1'000'000;
  const Array lists =
      from_offsets(std::vector<Index>{0, 1, size + 1}, on(device, std::vector<float>(size + 1)));

  const Array triples = combinations(lists, 3);
  const ErrorFacts facts = error_of([&] { evaluate(triples).wait(); }).value();
  CHECK(facts.kind == ErrorKind::memory);
  CHECK(facts.value == size * (size - 1) * (size - 2) / 6);
  const Array countless = combinations(lists, 5);
  CHECK_THROWS_MATCHES(evaluate(countless).wait(), MemoryError, says("too many to count"));
  CHECK(stats().peak_bytes < own.bytes_before + 16 * mebibyte);
}

TEST_CASE("a million steps that never read run in bounded memory", "[memory][slow]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  Array x = on(device, "[0,1]");
  CHECK(heap_growth(1'000'000, [&] { x = x + 1; }) < 48 * mebibyte);
  CHECK(to_json(x) == "[1000000,1000001]");
  CHECK(stats().caller_waits == 1);
  CHECK(stats().peak_bytes < own.bytes_before + mebibyte);
}

TEST_CASE("a chain 100,000 deep, of checks and reductions, is bounded too", "[memory][slow]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const Array swap = on(device, "[1,0]");
  Array x = on(device, "[0,1]");
  CHECK(heap_growth(25'000, [&] { x = (x[swap] + sum(x)) % 7; }) < 64 * mebibyte);
  std::array<int, 2> expected{0, 1};
  for (int i = 0; i < 25'000; ++i) {
    expected = {(expected[0] + 2 * expected[1]) % 7, (2 * expected[0] + expected[1]) % 7};
  }
  CHECK(to_vector<int>(x) == std::vector{expected[0], expected[1]});
}

TEST_CASE("a chain behind an error keeps nothing", "[memory][errors][slow]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const CallSite site = next_line();
  Array x = failing(device);
  CHECK(heap_growth(300'000, [&] { x = x + 1; }) < 48 * mebibyte);
  CHECK_THROWS_MATCHES(to_json(x), IndexError, CalledAt(site));
}

TEST_CASE("a caller that stays ahead still drops what is behind an error", "[memory][errors]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  Array total = sum(failing(device));
  AsyncResult previous;
  auto gate = std::make_unique<StreamGate>(own.stream);
  for (int i = 0; i < 20; ++i) {
    // The worker is let through each step only once the next has been queued.
    auto next = std::make_unique<StreamGate>(own.stream);
    total = total + sum(ones(device, mebibyte));
    const AsyncResult started = evaluate(total);
    gate = std::move(next);
    error_of([&] { previous.wait(); });
    previous = started;
  }
  gate.reset();
  CHECK(settled_bytes() < own.bytes_before + 5 * mebibyte);
}

TEST_CASE("waits and reads leave nothing behind", "[memory][slow]") {
  const OwnStream own("cpu");
  Array x = on("cpu", "[1,2]");
  CHECK(heap_growth(20'000, [] { synchronize(); }) < mebibyte);
  CHECK(heap_growth(100'000, [&] { x = to_backend(x, "cpu"); }) < mebibyte);
}

}  // namespace serrate::testing
