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

class HostBackend final : public abi::Backend {
 public:
  explicit HostBackend(abi::Counters& counters)
      : counters_(&counters),
        threaded_{{true, counters.launches}},
        unthreaded_{{false, counters.launches}} {}

  std::vector<abi::DeviceInfo> probe() override {
    const int threads = allowed_threads();
    const std::string count =
        threads < 0 ? "" : std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ");
    return {{processor_name() + ", " + count + std::string(HostVectors::choose()), allowed_memory(),
             ""}};
  }

  std::shared_ptr<abi::Queue> open(int /*device*/) override {
    const std::scoped_lock lock(mutex_);
    if (threads_ == 0) {
      if (!thread_) thread_.emplace();
      std::packaged_task<int()> start([threads = allowed_threads()] {
        start_kokkos(threads > 0 ? threads : default_threads(), 0);
        return Executor::Threaded().concurrency();
      });
      thread_->sleep_until(thread_->push([&] { start(); }));
      threads_ = start.get_future().get();
    }
    return make_host_queue(*thread_, {&threaded_, &unthreaded_, Executor::runs_anywhere, threads_},
                           *counters_);
  }

  void shut_down() noexcept override {
    const std::scoped_lock lock(mutex_);
    if (!thread_) return;
    if (threads_ != 0) thread_->push([] { Kokkos::finalize(); });
    thread_->stop();
  }

 private:
  static int default_threads() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
  }

  abi::Counters* counters_;
  Executor threaded_;
  Executor unthreaded_;
  std::mutex mutex_;
  std::optional<LaunchThread> thread_;
  int threads_ = 0;
};

}  // namespace
}  // namespace serrate::backend

SERRATE_EXPORT_BACKEND(serrate::backend::HostBackend);
