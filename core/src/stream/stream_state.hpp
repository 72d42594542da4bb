// A stream as its callers see it.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "evaluate/launcher.hpp"
#include "stream/mailbox.hpp"
#include "support/weak_list.hpp"

namespace serrate::detail {

struct ArrayState;

class Gate : public Event {
 public:
  Gate() : Event(nullptr) {}
};

class StreamState {
 public:
  static std::shared_ptr<StreamState> start(Device device);
  /// The calling thread's current stream.
  static std::shared_ptr<StreamState> current(Device device);
  /// Waits for every stream's work, and so for the memory that it frees.
  static void wait_for_all();
  /// Opens every gate, and waits for every stream's work.
  static void drain_all();
  static void close_all();

  explicit StreamState(Device device);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  [[nodiscard]] std::uint64_t id() const { return parts_.id; }
  [[nodiscard]] Device device() const { return parts_.memory->device(); }
  [[nodiscard]] DeviceMemory& memory() const { return *parts_.memory; }
  [[nodiscard]] Mailbox& mailbox() const { return *mailbox_; }
  [[nodiscard]] const std::shared_ptr<abi::Queue>& queue() const { return parts_.queue; }
  [[nodiscard]] const std::shared_ptr<Patience>& patience() const { return parts_.patience; }

  /// A clock that advances with the data and the operations that the stream takes in.
  [[nodiscard]] Index intake() const { return intake_.load(std::memory_order_relaxed); }
  void take_in(Index bytes) { intake_.fetch_add(bytes, std::memory_order_relaxed); }
  /// How much may be taken in before the expressions that were pending at the start are computed.
  /// Pending expressions keep their inputs alive.
  [[nodiscard]] Index pending_intake() const;

  /// Back-pressure: waits while too much is queued.
  void make_room();
  /// Queues a request, with the pending checks that no array holds; or with all of them, if the
  /// request has no targets. Does not wait.
  std::shared_ptr<Completion> submit(Request request);

  /// Notes a check, so that it runs even if its array is dropped.
  void add_check(VerdictPtr check);
  /// Single values for `synchronize` to start.
  WeakList<ArrayState>& unstarted_values() { return unstarted_values_; }
  /// Histograms and their like, which a read of another starts so that they share their work.
  WeakList<ArrayState>& unstarted_tallies() { return unstarted_tallies_; }
  /// Small results that have been started, which a read of another may bring along.
  WeakList<ArrayState>& unread_values() { return unread_values_; }

  std::shared_ptr<Gate> add_gate();

  /// Starts the checks that are pending, and gives the end of all the work so far.
  std::shared_ptr<Completion> flush();

 private:
  struct Queued {
    std::shared_ptr<Completion> completion;
    Index intake;
  };

  void forget_ended();
  void close();

  StreamDevice parts_;
  Mailbox* mailbox_;
  std::atomic<Index> intake_ = 0;
  std::mutex mutex_;
  std::deque<Queued> queued_;
  std::vector<VerdictPtr> checks_;
  /// The intake at the first check since the last request.
  Index checks_intake_ = INT64_MAX;
  WeakList<ArrayState> unstarted_values_;
  WeakList<ArrayState> unstarted_tallies_;
  WeakList<ArrayState> unread_values_;
  WeakList<Gate> gates_;
  std::once_flag closed_;
  std::thread worker_;
};

}  // namespace serrate::detail
