// A worker's use of its queue: allocating, launching, copying and waiting.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>

#include "device/borrower.hpp"
#include "device/waiting.hpp"
#include "graph/node.hpp"

namespace serrate::detail {

/// A stream's share of its device.
struct StreamDevice {
  std::uint64_t id;
  DeviceMemory* memory;
  std::shared_ptr<abi::Queue> queue;
  std::shared_ptr<Borrower> borrower;
  std::shared_ptr<Patience> patience;
};

/// Only the worker's thread uses it.
class Launcher {
 public:
  explicit Launcher(StreamDevice parts);

  [[nodiscard]] const StreamDevice& stream() const { return parts_; }
  [[nodiscard]] std::uint64_t stream_id() const { return parts_.id; }
  [[nodiscard]] abi::Queue& queue() const { return *parts_.queue; }
  [[nodiscard]] const abi::Traits& traits() const { return traits_; }

  /// The operation that is being computed, which failures and traces name.
  Origin origin;

  /// Short of memory, it waits for what queued work will free, trims the pools and tries again.
  /// @throws MemoryError
  Buffer allocate(DType dtype, Index count);
  void launch(const abi::Launch& job);
  /// Fills `to` from elsewhere on the device.
  void copy(const Buffer& to, const void* from);

  /// See `Borrower::borrow`.
  [[nodiscard]] Buffer borrow(const Buffer& buffer) const {
    return parts_.borrower->borrow(buffer);
  }
  /// A copy on this device of a buffer in host memory. A pinned one is copied as it is, and beside
  /// the work that is already queued.
  Buffer upload(const Buffer& buffer);
  /// The buffers in host memory, where they hold their values from the next fence on.
  std::vector<Buffer> download(std::span<const Buffer> buffers);
  /// While this lasts, what is computed is about to be downloaded, as one number.
  class Listening {
   public:
    Listening(Launcher& launcher, bool listens);
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;
    ~Listening();

   private:
    Launcher* launcher_;
  };
  /// Null, or host memory to which the kernel that fills `buffer` must write its one number too.
  /// That spares the number's download a launch.
  void* echo_of(const Buffer& buffer);

  /// The same as `download`, and waits for the copies.
  std::vector<Buffer> read_back(std::span<const Buffer> buffers);
  /// Waits for the first element of a buffer of int64.
  Index read_first(const Buffer& buffer);

  std::shared_ptr<abi::Fence> fence() { return queue().record(false); }
  /// Waits as the stream's policy says.
  void wait(abi::Fence& fence) const;
  /// Waits for all that has been queued, because the worker needs a size or verdict from it.
  void wait_for_readback();

  /// Holds memory that other owners have let go until the work queued so far has ended.
  void hold_retired();
  /// The fence of the oldest such memory, or null.
  [[nodiscard]] std::shared_ptr<abi::Fence> oldest_hold() const;
  /// Lets go of what is no longer in use, and writes the kernels that have ended to the trace.
  void tidy();
  /// Lets go of everything, after a failure of the device.
  void abandon();

 private:
  struct Hold {
    std::shared_ptr<abi::Fence> fence;
    std::vector<std::shared_ptr<void>> memory;
  };
  struct Echo {
    Buffer original;
    Buffer copy;
  };
  struct TimedLaunch {
    TraceEvent event;
    std::shared_ptr<abi::Fence> begin;
    std::shared_ptr<abi::Fence> end;
  };

  Buffer allocate_on(const std::shared_ptr<abi::Queue>& owner, DType dtype, Index count);
  Buffer upload_pinned(const Buffer& buffer);
  void traced(const char* category, const std::function<void()>& work);

  StreamDevice parts_;
  abi::Traits traits_;
  std::deque<Hold> holds_;
  bool is_listening_ = false;
  /// Those that no download has taken. `hold_retired` takes them over.
  std::vector<Echo> echoes_;
  std::deque<TimedLaunch> timed_;
  int device_track_;
  /// A second queue of the device, from the first pinned upload on.
  std::shared_ptr<abi::Queue> uploads_;
};

}  // namespace serrate::detail
