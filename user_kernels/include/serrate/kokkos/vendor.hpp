// The few calls of CUDA or HIP that order an application's stream with one of serrate's.
#pragma once

#include <Kokkos_Core.hpp>

#include <optional>
#include <string>

#include "serrate/device.hpp"
#include "serrate/error.hpp"

namespace serrate::kokkos::internal {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

#ifdef KOKKOS_ENABLE_CUDA
#define SERRATE_KOKKOS_VENDOR(name) cuda##name
#else
#define SERRATE_KOKKOS_VENDOR(name) hip##name
#endif

class Vendor {
 public:
  using Stream = SERRATE_KOKKOS_VENDOR(Stream_t);

#ifdef KOKKOS_ENABLE_CUDA
  using Space = Kokkos::Cuda;
  /// Not the space's own, which an option of Kokkos turns into unified memory.
  using Memory = Kokkos::CudaSpace;
  static Device device(const Space& space) {
    return Device(Device::Kind::cuda, space.cuda_device());
  }
  static Stream stream(const Space& space) { return space.cuda_stream(); }
#else
  using Space = Kokkos::DefaultExecutionSpace;
  using Memory = Space::memory_space;
  static Device device(const Space& space) { return Device(Device::Kind::hip, space.hip_device()); }
  static Stream stream(const Space& space) { return space.hip_stream(); }
#endif

  /// Holds the later work of `then`, but not the caller, until the work of `first` so far has
  /// ended.
  /// @throws DeviceError
  static void order(Device device, Stream first, Stream then) {
    // An event would draw serrate's stream into the graph, without the work that its worker adds.
    if (is_capturing(first) || is_capturing(then))
      fail(device, "the execution space is capturing a graph, which serrate cannot join");
    int before = 0;
    check(device, SERRATE_KOKKOS_VENDOR(GetDevice)(&before));
    if (before != device.index()) check(device, SERRATE_KOKKOS_VENDOR(SetDevice)(device.index()));
    SERRATE_KOKKOS_VENDOR(Event_t) event = nullptr;
    Status status = SERRATE_KOKKOS_VENDOR(EventCreateWithFlags)(
        &event, SERRATE_KOKKOS_VENDOR(EventDisableTiming));
    if (status == success) status = SERRATE_KOKKOS_VENDOR(EventRecord)(event, first);
    if (status == success) status = SERRATE_KOKKOS_VENDOR(StreamWaitEvent)(then, event, 0);
    // The runtime keeps an event until it is reached.
    if (event != nullptr) succeeded(SERRATE_KOKKOS_VENDOR(EventDestroy)(event));
    if (before != device.index()) succeeded(SERRATE_KOKKOS_VENDOR(SetDevice)(before));
    check(device, status);
  }

  static bool is_idle(Stream stream) {
    return succeeded(SERRATE_KOKKOS_VENDOR(StreamQuery)(stream));
  }

  /// The number of the GPU whose memory holds `address`, if the runtime knows of one.
  static std::optional<int> owner_of(const void* address) {
#ifdef KOKKOS_ENABLE_CUDA
    cudaPointerAttributes facts{};
#else
    hipPointerAttribute_t facts{};
#endif
    const bool is_known = succeeded(SERRATE_KOKKOS_VENDOR(PointerGetAttributes)(&facts, address));
    return is_known && facts.device >= 0 ? std::optional<int>(facts.device) : std::nullopt;
  }

 private:
  using Status = SERRATE_KOKKOS_VENDOR(Error_t);
  static constexpr Status success = SERRATE_KOKKOS_VENDOR(Success);

  /// After a failure, clears the thread's last error, which Kokkos would blame on its next launch.
  static bool succeeded(Status status) {
    if (status != success) static_cast<void>(SERRATE_KOKKOS_VENDOR(GetLastError)());
    return status == success;
  }

  static bool is_capturing(Stream stream) {
    SERRATE_KOKKOS_VENDOR(StreamCaptureStatus) capture{};
    return succeeded(SERRATE_KOKKOS_VENDOR(StreamIsCapturing)(stream, &capture)) &&
           capture != SERRATE_KOKKOS_VENDOR(StreamCaptureStatusNone);
  }

  static void check(Device device, Status status) {
    if (succeeded(status)) return;
    fail(device, std::string("ordering the execution space with serrate's stream failed: ") +
                     SERRATE_KOKKOS_VENDOR(GetErrorString)(status));
  }

  [[noreturn]] static void fail(Device device, const std::string& cause) {
    raise({.kind = ErrorKind::device, .cause = cause, .device = to_string(device)});
  }
};

#undef SERRATE_KOKKOS_VENDOR

#endif

}  // namespace serrate::kokkos::internal
