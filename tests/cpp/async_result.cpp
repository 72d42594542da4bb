#include <stdexcept>
#include <thread>

#include "isolation.hpp"

namespace serrate::testing {

using namespace std::chrono_literals;

TEST_CASE("a result can be polled, and waited for with or without a timeout", "[async_result]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  StreamGate gate(own.stream);
  const AsyncResult result = evaluate(on(device, "[1,2]") + 1);
  CHECK_FALSE(result.is_ready());
  for (const double seconds : {-1.0, 0.0, 0.001}) CHECK_FALSE(result.wait_for(seconds * 1s));
  gate.open();
  CHECK(result.wait_for(std::chrono::duration<double>::max()));
  CHECK(result.is_ready());
}

TEST_CASE("a result of no work is ready", "[async_result]") {
  CHECK(AsyncResult().is_ready());
  CHECK(evaluate().is_ready());
  CHECK(when_all({}).is_ready());
}

TEST_CASE("a continuation runs after the work, and may start and read more", "[async_result]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  StreamGate gate(own.stream);
  const Array x = on(device, "[1,2]") + 1;
  std::string seen;
  std::thread::id thread;
  const AsyncResult done = evaluate(x).then([&] { seen = to_json(x * 2); }).then([&] {
    thread = std::this_thread::get_id();
  });
  CHECK_FALSE(done.wait_for(1ms));
  gate.open();
  done.wait();
  CHECK(seen == "[4,6]");
  CHECK(thread != std::thread::id());
  CHECK(thread != std::this_thread::get_id());
}

TEST_CASE("an error skips continuations, up to one that takes the result", "[async_result]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  const CallSite site = next_line();
  const AsyncResult failed = evaluate(failing(device));
  bool ran = false;
  const AsyncResult skipped = failed.then([&] { ran = true; });
  std::optional<ErrorFacts> handled;
  skipped.then([&](const AsyncResult& result) { handled = error_of([&] { result.wait(); }); })
      .wait();

  CHECK_FALSE(ran);
  CHECK_THAT(IndexError(handled.value()), CalledAt(site));
  CHECK_THROWS_MATCHES(skipped.wait(), IndexError, CalledAt(site));
}

TEST_CASE("what a continuation throws is thrown by each wait", "[async_result]") {
  const AsyncResult thrown = AsyncResult().then([] { throw std::logic_error("mine"); });
  CHECK_THROWS_MATCHES(thrown.wait(), std::logic_error, says("mine"));
  CHECK_THROWS_AS(thrown.then([] {}).wait(), std::logic_error);
  CHECK_THROWS_AS(when_all({AsyncResult(), thrown}).wait(), std::logic_error);
}

TEST_CASE("when_all waits for every stream, and carries the earliest error", "[async_result]") {
  ON_EVERY_DEVICE();
  const OwnStream own(device);
  StreamGate gate(own.stream);
  const CallSite site = next_line();
  const AsyncResult held = evaluate(failing(device));

  const Stream other(device);
  const StreamScope scope(other);
  const AsyncResult free = evaluate(failing(device));
  const AsyncResult both = when_all({free, held});
  CHECK_THROWS_AS(free.wait(), IndexError);
  CHECK_FALSE(both.is_ready());
  gate.open();
  CHECK_THROWS_MATCHES(both.wait(), IndexError, CalledAt(site));
}

}  // namespace serrate::testing
