// Holds back an execution-space instance on the GPU itself, as a StreamGate holds back a worker.
#pragma once

#include <Kokkos_Core.hpp>

#include <chrono>
#include <future>

namespace serrate::testing {

/// An instance with a stream of its own, which the default stream does not order.
class OwnInstance {
 public:
  OwnInstance() = default;
  OwnInstance(const OwnInstance&) = delete;
  OwnInstance& operator=(const OwnInstance&) = delete;

  [[nodiscard]] bool is_busy() const {
    return cudaStreamQuery(stream_.handle) == cudaErrorNotReady;
  }

 private:
  struct Handle {
    Handle() { cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking); }
    ~Handle() { cudaStreamDestroy(handle); }
    cudaStream_t handle = nullptr;
  } stream_;

 public:
  const Kokkos::Cuda space{stream_.handle};
};

/// The later work of `space` waits until the gate opens. Whatever waits for the whole device
/// meanwhile, such as a View's allocation or a kernel's first launch, would wait for ever. So a
/// gate gives way after a long time, and is then no longer `closed`.
class DeviceGate {
 public:
  /// A rehearsal's gate is open from the start.
  DeviceGate(const Kokkos::Cuda& space, bool is_rehearsal) : space_(space) {
    if (is_rehearsal) *flag() = 1;
    Kokkos::parallel_for("gate", Kokkos::RangePolicy<Kokkos::Cuda>(space, 0, 1), Spin{flag()});
    watchdog_ = std::async(std::launch::async, [this, ended = ended_.get_future()] {
      ended.wait_for(std::chrono::seconds(20));
      *flag() = 1;
    });
  }
  DeviceGate(const DeviceGate&) = delete;
  DeviceGate& operator=(const DeviceGate&) = delete;
  ~DeviceGate() {
    ended_.set_value();
    watchdog_.wait();
    space_.fence();
  }

  [[nodiscard]] bool is_closed() const { return *flag() == 0; }
  void open() const { *flag() = 1; }

  struct Spin {
    const volatile int* flag;

    KOKKOS_INLINE_FUNCTION void operator()(int /*only*/) const {
      while (*flag == 0) {
      }
    }
  };

 private:
  [[nodiscard]] volatile int* flag() const { return flag_.data(); }

  Kokkos::Cuda space_;
  Kokkos::View<int, Kokkos::CudaHostPinnedSpace> flag_{"flag"};
  std::promise<void> ended_;
  std::future<void> watchdog_;
};

}  // namespace serrate::testing
