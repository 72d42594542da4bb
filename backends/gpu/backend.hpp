// What the CUDA and HIP backends share: starting Kokkos, and lending out queues.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "backends/gpu/queue.hpp"

namespace serrate::backend {

/// Lasts as long as the process.
template <class Api>
class GpuBackend final : public abi::Backend {
 public:
  explicit GpuBackend(abi::Counters& counters) : counters_(&counters) {}

  std::vector<abi::DeviceInfo> probe() override { return Api::probe(); }

  std::shared_ptr<abi::Queue> open(int device) override {
    const std::scoped_lock lock(mutex_);
    GpuQueue<Api>* queue = nullptr;
    if (const auto spare = std::ranges::find(spare_, device, &GpuQueue<Api>::device);
        spare != spare_.end()) {
      queue = *spare;
      spare_.erase(spare);
    } else {
      queue = create(device);
    }
    return {queue, [this](GpuQueue<Api>* ended) { take_back(ended); }};
  }

  void shut_down() noexcept override {
    const std::scoped_lock lock(mutex_);
    if (!first_device_) return;
    ended_ = true;
    for (const auto& queue : queues_) queue->retire();
    try {
      stop_kokkos();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The device has failed, which its streams have reported, and the process is ending.
    }
  }

 private:
  GpuQueue<Api>* create(int device) {
    if (first_device_ && device != *first_device_ && !kokkos_has_many_devices()) {
      throw std::runtime_error("this process already uses GPU " + std::to_string(*first_device_) +
                               ", and this build's Kokkos handles one GPU per process; run a "
                               "process per GPU, or build serrate with Kokkos 4.6 or later "
                               "(and for AMD, ROCm 5.6 or later)");
    }
    const typename Api::DeviceScope scope(device);
    if (!first_device_) {
      start_kokkos_on(device);
      first_device_ = device;
    }
    return queues_.emplace_back(std::make_unique<GpuQueue<Api>>(device, *counters_)).get();
  }

  void take_back(GpuQueue<Api>* queue) {
    const std::scoped_lock lock(mutex_);
    if (ended_) return;
    queue->pool().trim();
    spare_.push_back(queue);
  }

  abi::Counters* counters_;
  std::mutex mutex_;
  std::optional<int> first_device_;
  bool ended_ = false;
  std::vector<std::unique_ptr<GpuQueue<Api>>> queues_;
  std::vector<GpuQueue<Api>*> spare_;
};

}  // namespace serrate::backend
