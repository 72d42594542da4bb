// The calls in which the CUDA and HIP runtimes differ only by their prefix, which the backend's
// `vendor.hpp` supplies. Its `Api` adds the others. A failed call throws.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "vendor.hpp"

namespace serrate::backend {

class SharedRuntime {
 public:
  using Stream = SERRATE_VENDOR(Stream_t);
  using Event = SERRATE_VENDOR(Event_t);

  /// For a thread of serrate's own: makes the device current, and the thread `Relaxed` for good.
  static void attach_thread(int device);

  /// While any thread captures a graph, the runtime by default refuses every thread's allocations,
  /// polls and waits, and spoils that graph. serrate's streams are never part of a capture, so
  /// this exempts the calling thread.
  class Relaxed {
   public:
    Relaxed() noexcept { exchange_mode(mode_); }
    Relaxed(const Relaxed&) = delete;
    Relaxed& operator=(const Relaxed&) = delete;
    ~Relaxed() { exchange_mode(mode_); }

   private:
    SERRATE_VENDOR(StreamCaptureMode) mode_ = SERRATE_VENDOR(StreamCaptureModeRelaxed);
  };

  /// On a thread that may be the user's: makes a device current and the thread `Relaxed`, and then
  /// restores both.
  class DeviceScope {
   public:
    explicit DeviceScope(int device) noexcept;
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope();

   private:
    Relaxed relaxed_;
    int previous_ = 0;
    bool changed_ = false;
  };

  /// These two hold unless the backend's `Api` says otherwise.
  static constexpr bool pools_by_default = true;
  static std::string interop_problem() { return {}; }

  /// Whether to use the vendor's stream-ordered pools, which `SERRATE_GPU_POOLS` may decide.
  static bool wants_pools(bool by_default);

  /// Device memory that is obtained and given back in the order of one stream. Without a pool,
  /// giving back waits for the device.
  class StreamMemory {
   public:
    StreamMemory(int device, Stream stream, bool uses_pool);
    /// Null when there is no room.
    void* obtain(std::size_t bytes);
    void give_back(void* address) noexcept;
    /// Waits for the stream, and returns to the driver what was given back.
    void flush() noexcept;

   private:
    int device_;
    Stream stream_;
    SERRATE_VENDOR(MemPool_t) pool_ = nullptr;
  };

  static Stream create_stream();
  static void finish(Stream stream);
  /// Waits for every library's work on the current device, and leaves a failure for its stream to
  /// report. The thread must be `Relaxed`.
  static void finish_device() noexcept;
  static void check_launch();

  static void record(Event event, Stream stream);
  static bool reached(Event event);
  static void wait_on_device(Stream stream, Event event);
  static std::chrono::duration<double, std::milli> elapsed(Event from, Event to);

  /// Device memory that is never freed.
  static void* allocate_fixed(std::size_t bytes);
  static void copy_to_device(void* to, const void* from, std::size_t bytes, Stream stream);
  static void copy_on_device(void* to, const void* from, std::size_t bytes, Stream stream);
  static void copy_to_host(void* to, const void* from, std::size_t bytes, Stream stream);

 protected:
  using Status = SERRATE_VENDOR(Error_t);

  /// After a failure, clears the thread's last error, which the next launch would be blamed for.
  static bool succeeded(Status status) noexcept;
  /// `what` completes "... failed".
  static void check(Status status, const char* what);
  /// False if the memory ran out.
  static bool allocated(Status status, const char* what);
  static Event create_event_with(unsigned flags, bool timed);

 private:
  static void exchange_mode(SERRATE_VENDOR(StreamCaptureMode) & mode) noexcept;
};

}  // namespace serrate::backend
