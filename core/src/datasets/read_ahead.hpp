// The threads that decode pieces before they are asked for.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "datasets/chunk_supply.hpp"
#include "datasets/data_set.hpp"

namespace serrate::detail {

/// Each thread holds one piece, and claims another only once that has been taken. Chunks come in
/// the order in which their pieces were claimed.
class ReadAhead {
 public:
  /// Without `threads`, one thread reads in turn with the caller: only while `take` waits.
  ReadAhead(const DataSet& data, Sharing sharing, Division division, int threads);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// Waits for the next chunk; none at the end.
  /// @throws Error what reading it threw, after which there are no more.
  std::optional<Supplied> take();
  /// The next chunk if it is there.
  std::optional<Supplied> try_take();

 private:
  /// Where a thread leaves one piece's chunks.
  struct Slot {
    std::optional<Supplied> ready;
    bool has_ended = false;
    std::exception_ptr failure;
  };

  void serve();
  /// False if there was no piece left.
  bool read_piece(Slot*& slot);
  std::optional<Supplied> take_ready();
  /// Whether a thread may go on reading. Needs the lock.
  [[nodiscard]] bool has_turn() const { return is_stopped_ || is_awaited_ || !reads_in_turn_; }
  void stop();

  const DataSet* data_;
  Sharing sharing_;
  Division division_;
  bool reads_in_turn_;
  std::mutex claiming_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Slot> slots_;
  int threads_left_;
  bool is_awaited_ = false;
  bool is_stopped_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace serrate::detail
