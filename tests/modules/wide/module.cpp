// A device that looks like a GPU to the core, and does each piece of work as it is queued.
#include <cstdlib>
#include <cstring>

#include "backends/common/binding.hpp"
#include "backends/host/error_channel.hpp"
#include "executor.hpp"

namespace serrate::wide {
namespace {

/// As `cudaMalloc` and `hipMalloc` give.
constexpr std::size_t block_alignment = 256;

class ReachedFence final : public abi::Fence {
 public:
  bool reached() override { return true; }
  void sleep() override {}
  abi::Clock::time_point time() override { return time_; }

 private:
  abi::Clock::time_point time_ = abi::Clock::now();
};

/// Reuses nothing and rounds nothing up, so that AddressSanitizer knows each buffer's bounds.
class ExactPool final : public abi::Pool {
 public:
  void* allocate(std::size_t bytes) override {
    void* block = allocate_garbage(bytes, block_alignment);
    if (block != nullptr) reserved_ += bytes;
    return block;
  }
  void release(void* address, std::size_t bytes) noexcept override {
    std::free(address);
    reserved_ -= bytes;
  }
  void trim() noexcept override {}
  std::size_t reserved() const override { return reserved_; }

 private:
  std::atomic<std::size_t> reserved_ = 0;
};

class CopyingLink final : public abi::HostLink {
 public:
  explicit CopyingLink(abi::Counters& counters) : counters_(&counters) {}

  void upload(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  abi::Pool& pinned() override { return pinned_; }
  void upload_pinned(void* to, const void* from, std::size_t bytes) override {
    upload(to, from, bytes);
  }

  std::vector<std::shared_ptr<void>> download(std::span<const abi::Region> regions) override {
    std::vector<std::shared_ptr<void>> copies;
    for (const auto& [address, bytes] : regions) {
      void* copy = allocate_garbage(bytes, block_alignment);
      if (copy == nullptr) throw std::bad_alloc();
      upload(copies.emplace_back(copy, &std::free).get(), address, bytes);
    }
    if (!regions.empty()) ++counters_->downloads;
    return copies;
  }

 private:
  abi::Counters* counters_;
  ExactPool pinned_;
};

class WideQueue final : public abi::Queue {
 public:
  explicit WideQueue(abi::Counters& counters)
      : executor_{FiberLauncher(counters.launches)}, link_(counters) {}

  abi::Traits traits() const override {
    abi::Traits limits = backend::traits_of<FiberLauncher>(3);
    limits.brief_spin = {};  // A waiting thread would take a core from the fibers.
    return limits;
  }
  abi::Pool& pool() override { return pool_; }
  abi::ErrorChannel& errors() override { return errors_; }
  abi::HostLink* link() override { return &link_; }
  void attach() override {}
  std::size_t workspace(const abi::Launch& launch) const override {
    return backend::workspace_bytes(launch);
  }
  void launch(const char* name, const abi::Launch& launch, void* workspace) override {
    backend::run(executor_, name, launch, workspace);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    link_.upload(to, from, bytes);
  }
  std::shared_ptr<abi::Fence> record(bool /*timed*/) override {
    return std::make_shared<ReachedFence>();
  }
  void wait_for(abi::Fence& /*fence*/) override {}
  bool idle() const override { return true; }

 private:
  backend::Executor executor_;
  ExactPool pool_;
  backend::AtomicErrorChannel errors_;
  CopyingLink link_;
};

class WideBackend final : public abi::Backend {
 public:
  explicit WideBackend(abi::Counters& counters) : counters_(&counters) {}

  std::vector<abi::DeviceInfo> probe() override {
    return {{std::string(vendor) + "'s teams, as fibers on the CPU", std::size_t{8} << 30U, ""}};
  }
  std::shared_ptr<abi::Queue> open(int /*device*/) override {
    return std::make_shared<WideQueue>(*counters_);
  }
  void shut_down() noexcept override {}

 private:
  abi::Counters* counters_;
};

}  // namespace
}  // namespace serrate::wide

SERRATE_EXPORT_BACKEND(serrate::wide::WideBackend);
