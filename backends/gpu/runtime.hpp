// The calls in which the CUDA and HIP runtimes differ only by their prefix, which the backend's
// `vendor.hpp` supplies. Its `Api` adds the others. A failed call throws.
#pragma once

#include <chrono>
#include <cstddef>

#include "vendor.hpp"

namespace serrate::backend {

class SharedRuntime {
 public:
  using Stream = SERRATE_VENDOR(Stream_t);
  using Event = SERRATE_VENDOR(Event_t);

  static void set_device(int device);

  /// Makes a device current on a thread that belongs to the user, and then restores theirs.
  class DeviceScope {
   public:
    explicit DeviceScope(int device) noexcept;
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope();

   private:
    int previous_ = 0;
    bool changed_ = false;
  };

  /// Device memory that is obtained and given back in the order of one stream. On a device
  /// without pools, giving back waits for the device.
  class StreamMemory {
   public:
    StreamMemory(int device, Stream stream, bool has_pools);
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
  /// Waits for every stream of the current device. A failure is left for its stream to report.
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
};

}  // namespace serrate::backend
