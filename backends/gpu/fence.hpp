// A GPU's fence is an event. `Api` is the vendor's runtime, as its backend's `api.hpp` wraps it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

/// Recycles events, which cost more to create than to record.
template <class Api>
class EventStore {
 public:
  using Event = typename Api::Event;

  Event take(bool timed) {
    const std::scoped_lock lock(mutex_);
    auto& spare = timed ? timed_ : untimed_;
    if (spare.empty()) return Api::create_event(timed);
    const Event event = spare.back();
    spare.pop_back();
    return event;
  }

  void put_back(Event event, bool timed) {
    const std::scoped_lock lock(mutex_);
    (timed ? timed_ : untimed_).push_back(event);
  }

  /// The host's time at which a timed event was reached.
  abi::Clock::time_point time_of(Event event) const {
    return origin_time_ +
           std::chrono::duration_cast<abi::Clock::duration>(Api::elapsed(origin_, event));
  }

  /// Ties the device's clock to the host's, once, by waiting for an event.
  void calibrate(typename Api::Stream stream) {
    if (origin_ != nullptr) return;
    origin_ = take(true);
    Api::record(origin_, stream);
    while (!Api::reached(origin_)) {
    }
    origin_time_ = abi::Clock::now();
  }

 private:
  std::mutex mutex_;
  std::vector<Event> timed_;
  std::vector<Event> untimed_;
  Event origin_ = nullptr;
  abi::Clock::time_point origin_time_;
};

template <class Api>
class EventFence final : public abi::Fence {
 public:
  EventFence(EventStore<Api>& store, typename Api::Stream stream, bool timed)
      : store_(&store), event_(store.take(timed)), timed_(timed) {
    if (timed) store.calibrate(stream);
    Api::record(event_, stream);
  }
  EventFence(const EventFence&) = delete;
  EventFence& operator=(const EventFence&) = delete;
  ~EventFence() override { store_->put_back(event_, timed_); }

  bool reached() override { return Api::reached(event_); }
  void sleep() override { Api::sleep_until(event_); }
  abi::Clock::time_point time() override { return store_->time_of(event_); }

  typename Api::Event event() const { return event_; }

 private:
  EventStore<Api>* store_;
  typename Api::Event event_;
  bool timed_;
};

}  // namespace serrate::backend
