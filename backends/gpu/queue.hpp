// A GPU's queue: a native stream with its executor, pool, error channel and link to the host.
#pragma once

#include <memory>

#include "backends/common/caching_pool.hpp"
#include "backends/gpu/error_channel.hpp"
#include "backends/gpu/fence.hpp"
#include "backends/gpu/interop.hpp"
#include "backends/gpu/kokkos_device.hpp"
#include "backends/gpu/pinned_link.hpp"

namespace serrate::backend {

/// Tearing a queue down would wait for the whole device, so its backend keeps it for the next
/// stream instead. The device must be current when one is made.
template <class Api>
class GpuQueue final : public abi::Queue {
 public:
  GpuQueue(int device, abi::Counters& counters)
      : device_(device),
        stream_(Api::create_stream()),
        executor_(make_executor(stream_, counters)),
        traits_(gpu_traits(*executor_)),
        memory_(device, stream_, Api::wants_pools(Api::pools_by_default) && Api::has_pools(device)),
        pool_({[this](std::size_t bytes) { return memory_.obtain(bytes); },
               [this](void* address, std::size_t) { memory_.give_back(address); },
               [this] { memory_.flush(); }},
              &counters.allocations),
        link_(device, stream_, events_, *executor_, counters),
        interop_(device, stream_) {}

  abi::Traits traits() const override { return traits_; }
  abi::Pool& pool() override { return pool_; }
  abi::ErrorChannel& errors() override { return errors_; }
  abi::HostLink* link() override { return &link_; }
  abi::Interop* interop() override { return &interop_; }
  void attach() override { Api::attach_thread(device_); }
  bool idle() const override { return false; }

  std::size_t workspace(const abi::Launch& launch) const override {
    return workspace_bytes(launch);
  }

  void launch(const char* name, const abi::Launch& launch, void* workspace) override {
    [[maybe_unused]] const typename Api::Range range(name);
    run(*executor_, name, launch, workspace);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    Api::copy_on_device(to, from, bytes, stream_);
  }

  std::shared_ptr<abi::Fence> record(bool timed) override {
    return std::make_shared<EventFence<Api>>(events_, stream_, timed);
  }

  void wait_for(abi::Fence& fence) override {
    Api::wait_on_device(stream_, dynamic_cast<EventFence<Api>&>(fence).event());
  }

  int device() const { return device_; }

  /// Lets go of Kokkos before it ends.
  void retire() { executor_.reset(); }

 private:
  int device_;
  typename Api::Stream stream_;
  std::shared_ptr<Executor> executor_;
  abi::Traits traits_;
  typename Api::StreamMemory memory_;
  CachingPool pool_;
  EventStore<Api> events_;
  MappedErrorChannel<Api> errors_;
  PinnedLink<Api> link_;
  StreamInterop<Api> interop_;
};

}  // namespace serrate::backend
