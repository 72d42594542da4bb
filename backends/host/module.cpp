#include <future>
#include <mutex>
#include <optional>
#include <string>

#include "backends/common/kokkos_start.hpp"
#include "backends/host/executor.hpp"
#include "backends/host/machine.hpp"
#include "backends/host/queue.hpp"

namespace serrate::backend {
namespace {

/// What lives between the start and the end of Kokkos, and is made on the launch thread.
struct Executors {
  Executors(int threads, abi::Counters& counters)
      : crew(threads),
        threaded{{Executor::separate_instance(), &crew, counters.launches}},
        unthreaded{{Executor::Space(), nullptr, counters.launches}} {}

  Crew crew;
  Executor threaded;
  Executor unthreaded;
};

class HostBackend final : public abi::Backend {
 public:
  explicit HostBackend(abi::Counters& counters) : counters_(&counters) {}

  void allow(const abi::Allowance& allowance) override {
    allowance_ = allowance;
#if defined(KOKKOS_INTERNAL_NOT_PARALLEL) || defined(KOKKOS_ENABLE_ATOMICS_BYPASS)
    allowance_.threads = 1;  // The atomics of a Kokkos with only Serial are plain loads and stores.
#endif
  }

  std::vector<abi::DeviceInfo> probe() override {
    const int threads = allowance_.threads;
    const std::string count = std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ");
    return {{processor_name() + ", " + count + std::string(HostVectors::choose()),
             allowance_.memory, ""}};
  }

  std::shared_ptr<abi::Queue> open(int /*device*/) override {
    const std::scoped_lock lock(mutex_);
    if (!executors_) {
      if (!thread_) thread_.emplace();
      std::packaged_task<void()> start([this] {
        allowance_.use_all_cores();
        if (!Kokkos::is_initialized()) start_kokkos(0);
        executors_.emplace(allowance_.threads, *counters_);
      });
      thread_->sleep_until(thread_->push([&] { start(); }));
      start.get_future().get();
    }
    return make_host_queue(*thread_,
                           {&executors_->threaded, &executors_->unthreaded, Executor::runs_anywhere,
                            allowance_.threads},
                           *counters_);
  }

  void shut_down() noexcept override {
    const std::scoped_lock lock(mutex_);
    if (!thread_) return;
    thread_->push([this] {
      executors_.reset();
      if (Kokkos::is_initialized()) Kokkos::finalize();
    });
    thread_->stop();
  }

 private:
  std::optional<Executors> executors_;
  abi::Counters* counters_;
  abi::Allowance allowance_{};
  std::mutex mutex_;
  std::optional<LaunchThread> thread_;
};

}  // namespace
}  // namespace serrate::backend

SERRATE_EXPORT_BACKEND(serrate::backend::HostBackend);
