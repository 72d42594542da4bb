// A GPU backend with the one defect or trait that the variable SERRATE_MOCK names.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "backends/common/caching_pool.hpp"
#include "backends/hip/code_loading.hpp"
#include "backends/hip/runtime_copies.hpp"

namespace {

using namespace serrate;

bool has_defect(std::string_view name) {
  const char* chosen = std::getenv("SERRATE_MOCK");  // NOLINT(concurrency-mt-unsafe)
  return chosen != nullptr && name == chosen;
}

class MockFence final : public abi::Fence {
 public:
  explicit MockFence(bool has_failed) : has_failed_(has_failed) {}

  bool reached() override {
    if (has_failed_) throw std::runtime_error("the mock kernel failed");
    return true;
  }
  void sleep() override { reached(); }
  abi::Clock::time_point time() override { return {}; }

 private:
  bool has_failed_;
};

backend::CachingPool::Source heap() {
  return {[](std::size_t bytes) { return operator new(bytes); },
          [](void* address, std::size_t) { operator delete(address); }, [] {}};
}

class MockLink final : public abi::HostLink {
 public:
  void upload(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  abi::Pool& pinned() override { return pinned_; }
  void upload_pinned(void* to, const void* from, std::size_t bytes) override {
    upload(to, from, bytes);
  }
  std::vector<std::shared_ptr<void>> download(std::span<const abi::Region> regions) override {
    std::vector<std::shared_ptr<void>> copies;
    for (const auto& [address, bytes] : regions) {
      copies.emplace_back(std::make_shared<std::byte[]>(bytes));
      std::memcpy(copies.back().get(), address, bytes);
    }
    return copies;
  }

 private:
  backend::CachingPool pinned_{heap(), nullptr};
};

/// Prints each wait for the whole device.
class MockInterop final : public abi::Interop {
 public:
  std::uintptr_t native_stream() const override { return 1; }
  void wait_for_native(const void* /*event*/) override {}
  void finish_device() noexcept override {
    static_cast<void>(std::puts("wait"));
    static_cast<void>(std::fflush(stdout));
  }
  std::string problem() const override { return backend::second_runtime_problem(); }
};

/// Holds data in host memory and can compute nothing: a launch fails at once, or at the next fence.
class MockQueue final : public abi::Queue, abi::ErrorChannel {
 public:
  abi::Traits traits() const override {
    return {.reuses_inputs = false, .map_slots = 64, .staged_slots = 64, .brief_spin = {}};
  }
  abi::Pool& pool() override { return pool_; }
  abi::ErrorChannel& errors() override { return *this; }
  abi::HostLink* link() override {
    return has_defect("discrete") || has_defect("integrated") ? &link_ : nullptr;
  }
  abi::Interop* interop() override { return link() != nullptr ? &interop_ : nullptr; }
  void attach() override {}
  std::size_t workspace(const abi::Launch& /*launch*/) const override { return 0; }
  void launch(const char* /*name*/, const abi::Launch& /*launch*/, void* /*workspace*/) override {
    run();
  }
  void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) override { run(); }
  std::shared_ptr<abi::Fence> record(bool /*timed*/) override {
    return std::make_shared<MockFence>(has_failed_);
  }
  void wait_for(abi::Fence& /*fence*/) override {}
  bool idle() const override { return true; }

 private:
  abi::FaultRecord record() override { return {}; }
  std::optional<Index> take(int /*fault*/) override { return std::nullopt; }

  void run() {
    if (has_defect("launch")) throw std::runtime_error("the mock launch failed");
    has_failed_ = true;
  }

  bool has_failed_ = false;
  backend::CachingPool pool_{heap(), nullptr};
  MockLink link_;
  MockInterop interop_;
};

class MockBackend final : public abi::Backend {
 public:
  std::vector<abi::DeviceInfo> probe() override {
    if (has_defect("driver")) throw std::runtime_error("no mock driver is installed; install one");
    if (has_defect("absent")) return {};
    constexpr std::size_t memory = std::size_t{1} << 30U;
    const abi::DeviceInfo usable{"Mock GPU", memory, "", has_defect("integrated")};
    const abi::DeviceInfo other{"Other GPU", memory, "it has another architecture; rebuild for it"};
    if (!has_defect("mixed")) return {has_defect("architecture") ? other : usable};
    std::vector gpus{usable, other, usable, other};
    backend::refuse_gpus_behind_one_without_code(gpus);
    return gpus;
  }

  std::shared_ptr<abi::Queue> open(int /*device*/) override {
    if (has_defect("busy")) throw std::runtime_error("it is busy; try later");
    return std::make_shared<MockQueue>();
  }

  void shut_down() noexcept override {}
};

}  // namespace

extern "C" const abi::Module serrate_module{
    abi::interface_version + (has_defect("interface") ? 1 : 0),
    has_defect("release") ? "0.0.0" : SERRATE_VERSION,
    [](abi::Counters& /*counters*/) -> abi::Backend* { return new MockBackend; }};
