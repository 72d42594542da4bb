#include "backends/gpu/runtime.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

namespace serrate::backend {

bool SharedRuntime::wants_pools(bool by_default) {
  const char* setting = std::getenv("SERRATE_GPU_POOLS");
  return setting == nullptr || *setting == '\0' ? by_default : std::string_view(setting) != "0";
}

bool SharedRuntime::succeeded(Status status) noexcept {
  if (status == SERRATE_VENDOR(Success)) return true;
  static_cast<void>(SERRATE_VENDOR(GetLastError)());
  return false;
}

void SharedRuntime::check(Status status, const char* what) {
  if (succeeded(status)) return;
  throw std::runtime_error(std::string(what) +
                           " failed: " + SERRATE_VENDOR(GetErrorString)(status));
}

bool SharedRuntime::allocated(Status status, const char* what) {
  if (status == SERRATE_VENDOR(ErrorMemoryAllocation)) return succeeded(status);
  check(status, what);
  return true;
}

void SharedRuntime::exchange_mode(SERRATE_VENDOR(StreamCaptureMode) & mode) noexcept {
  succeeded(SERRATE_VENDOR(ThreadExchangeStreamCaptureMode)(&mode));
}

void SharedRuntime::attach_thread(int device) {
  check(SERRATE_VENDOR(SetDevice)(device), "selecting the GPU");
  auto mode = SERRATE_VENDOR(StreamCaptureModeRelaxed);
  exchange_mode(mode);
}

SharedRuntime::DeviceScope::DeviceScope(int device) noexcept {
  changed_ = succeeded(SERRATE_VENDOR(GetDevice)(&previous_)) && previous_ != device &&
             succeeded(SERRATE_VENDOR(SetDevice)(device));
}

SharedRuntime::DeviceScope::~DeviceScope() {
  if (changed_) succeeded(SERRATE_VENDOR(SetDevice)(previous_));
}

SharedRuntime::StreamMemory::StreamMemory(int device, Stream stream, bool uses_pool)
    : device_(device), stream_(stream) {
  if (!uses_pool) return;
  // A pool of its own leaves alone the settings of the default one, which other libraries use.
  SERRATE_VENDOR(MemPoolProps) properties{};
  properties.allocType = SERRATE_VENDOR(MemAllocationTypePinned);
  properties.location.type = SERRATE_VENDOR(MemLocationTypeDevice);
  properties.location.id = device;
  check(SERRATE_VENDOR(MemPoolCreate)(&pool_, &properties), "creating a memory pool");
}

void* SharedRuntime::StreamMemory::obtain(std::size_t bytes) {
  const DeviceScope scope(device_);
  void* address = nullptr;
  const Status status = pool_ != nullptr
                            ? SERRATE_VENDOR(MallocFromPoolAsync)(&address, bytes, pool_, stream_)
                            : SERRATE_VENDOR(Malloc)(&address, bytes);
  return allocated(status, "allocating device memory") ? address : nullptr;
}

void SharedRuntime::StreamMemory::give_back(void* address) noexcept {
  const DeviceScope scope(device_);
  if (pool_ != nullptr) {
    succeeded(SERRATE_VENDOR(FreeAsync)(address, stream_));
  } else if (succeeded(SERRATE_VENDOR(StreamSynchronize)(stream_))) {
    succeeded(SERRATE_VENDOR(Free)(address));
  }
}

void SharedRuntime::StreamMemory::flush() noexcept {
  const DeviceScope scope(device_);
  if (succeeded(SERRATE_VENDOR(StreamSynchronize)(stream_)) && pool_ != nullptr) {
    succeeded(SERRATE_VENDOR(MemPoolTrimTo)(pool_, 0));
  }
}

SharedRuntime::Stream SharedRuntime::create_stream() {
  Stream stream = nullptr;
  check(SERRATE_VENDOR(StreamCreateWithFlags)(&stream, SERRATE_VENDOR(StreamNonBlocking)),
        "creating a stream");
  return stream;
}

void SharedRuntime::finish(Stream stream) {
  check(SERRATE_VENDOR(StreamSynchronize)(stream), "a kernel or copy");
}

// DeviceSynchronize spoils every capture on the device, whatever the thread's mode. Freeing plain
// memory waits for the same work, and a relaxed thread may do it during a capture.
void SharedRuntime::finish_device() noexcept {
  void* block = nullptr;
  if (succeeded(SERRATE_VENDOR(Malloc)(&block, 1)) && succeeded(SERRATE_VENDOR(Free)(block)))
    return;
  succeeded(SERRATE_VENDOR(DeviceSynchronize)());
}

void SharedRuntime::check_launch() { check(SERRATE_VENDOR(GetLastError)(), "a kernel launch"); }

SharedRuntime::Event SharedRuntime::create_event_with(unsigned flags, bool timed) {
  if (!timed) flags |= SERRATE_VENDOR(EventDisableTiming);
  Event event = nullptr;
  check(SERRATE_VENDOR(EventCreateWithFlags)(&event, flags), "creating an event");
  return event;
}

void SharedRuntime::record(Event event, Stream stream) {
  check(SERRATE_VENDOR(EventRecord)(event, stream), "recording an event");
}

bool SharedRuntime::reached(Event event) {
  const Status status = SERRATE_VENDOR(EventQuery)(event);
  // HIP keeps "not ready" as the thread's last error.
  if (status == SERRATE_VENDOR(ErrorNotReady)) return succeeded(status);
  check(status, "a kernel or copy");
  return true;
}

void SharedRuntime::wait_on_device(Stream stream, Event event) {
  check(SERRATE_VENDOR(StreamWaitEvent)(stream, event, 0), "ordering two streams");
}

std::chrono::duration<double, std::milli> SharedRuntime::elapsed(Event from, Event to) {
  float milliseconds = 0;
  check(SERRATE_VENDOR(EventElapsedTime)(&milliseconds, from, to), "timing an event");
  return std::chrono::duration<double, std::milli>(milliseconds);
}

void* SharedRuntime::allocate_fixed(std::size_t bytes) {
  void* address = nullptr;
  check(SERRATE_VENDOR(Malloc)(&address, bytes), "allocating device memory");
  return address;
}

void SharedRuntime::copy_to_device(void* to, const void* from, std::size_t bytes, Stream stream) {
  check(SERRATE_VENDOR(MemcpyAsync)(to, from, bytes, SERRATE_VENDOR(MemcpyHostToDevice), stream),
        "a copy to the device");
}

void SharedRuntime::copy_on_device(void* to, const void* from, std::size_t bytes, Stream stream) {
  check(SERRATE_VENDOR(MemcpyAsync)(to, from, bytes, SERRATE_VENDOR(MemcpyDeviceToDevice), stream),
        "a copy on the device");
}

void SharedRuntime::copy_to_host(void* to, const void* from, std::size_t bytes, Stream stream) {
  check(SERRATE_VENDOR(MemcpyAsync)(to, from, bytes, SERRATE_VENDOR(MemcpyDeviceToHost), stream),
        "a copy to the host");
}

}  // namespace serrate::backend
