// The CUDA runtime, under the names that `backends/gpu` uses. A failed call throws.
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstddef>
#include <vector>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

struct CudaApi {
  using Stream = cudaStream_t;
  using Event = cudaEvent_t;

  static std::vector<abi::DeviceInfo> probe();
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

  /// Names the launches within its lifetime for Nsight.
  struct Range {
    explicit Range(const char* name);
    Range(const Range&) = delete;
    Range& operator=(const Range&) = delete;
    ~Range();
  };

  /// Device memory that is obtained and given back in the order of one stream.
  class StreamMemory {
   public:
    StreamMemory(int device, Stream stream);
    /// Null when there is no room.
    void* obtain(std::size_t bytes);
    void give_back(void* address) noexcept;
    /// Waits for the stream, and returns to the driver what was given back.
    void flush() noexcept;

   private:
    int device_;
    Stream stream_;
    cudaMemPool_t pool_ = nullptr;
  };

  static Stream create_stream();
  static void finish(Stream stream);
  static void check_launch();

  static Event create_event(bool timed);
  static void record(Event event, Stream stream);
  static bool reached(Event event);
  static void sleep_until(Event event);
  static void wait_on_device(Stream stream, Event event);
  static std::chrono::duration<double, std::milli> elapsed(Event from, Event to);

  /// Device memory that is never freed.
  static void* allocate_fixed(std::size_t bytes);
  /// Host memory that kernels can write at the same address; null when there is no room.
  static void* allocate_pinned(std::size_t bytes);
  static void release_pinned(void* address) noexcept;
  static void copy_to_device(void* to, const void* from, std::size_t bytes, Stream stream);
  static void copy_to_host(void* to, const void* from, std::size_t bytes, Stream stream);
};

}  // namespace serrate::backend
