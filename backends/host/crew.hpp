// The threads that share the blocks of a CPU kernel with the thread that launches it.
//
// An OpenMP team cannot do this job beside other work: its barriers wait for every thread, also for
// one that has lost its core, and how long it spins is one setting for the whole process.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

namespace serrate::backend {

/// Each thread starts on its own portion of the blocks, which its cache may hold from the kernel
/// before, and then steals from the others. A loop ends when its blocks have, so a helper that is
/// asleep or has no core delays nothing unless it is inside a block.
class Crew {
 public:
  /// `threads` counts the caller of `share`. Helpers inherit the affinity of the calling thread.
  explicit Crew(int threads);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  [[nodiscard]] int size() const { return static_cast<int>(portions_.size()); }

  /// Calls `body(block)` once for each block below `blocks`, and rethrows the first exception.
  /// Only one thread may be inside at a time, and `body` must not call it.
  void share(int blocks, const std::function<void(int)>& body);

 private:
  /// The blocks from `first` to before `last`, which no thread has taken.
  struct alignas(8) Blocks {
    std::int32_t first = 0;
    std::int32_t last = 0;
  };

  struct alignas(64) Portion {
    std::atomic<Blocks> blocks{Blocks{0, 0}};

    /// The owner takes from the front, and other threads from the back.
    std::optional<int> take(bool is_owner);
  };

  /// A number for whose change threads can sleep.
  class alignas(64) Signal {
   public:
    [[nodiscard]] std::uint32_t value() const { return value_; }
    void advance(int threads_to_wake);
    void sleep_while(std::uint32_t seen);

   private:
    std::atomic<std::uint32_t> value_ = 0;
    std::atomic<int> sleepers_ = 0;
  };

  void help(int rank);
  void take_blocks(int rank);
  void dismiss();

  Signal started_;
  Signal ended_;
  std::atomic<int> unfinished_ = 0;
  /// Valid for a thread that has taken a block, since the loop cannot end without it.
  const std::function<void(int)>* body_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> is_dismissed_ = false;
  std::vector<Portion> portions_;
  std::vector<std::thread> helpers_;
};

}  // namespace serrate::backend
