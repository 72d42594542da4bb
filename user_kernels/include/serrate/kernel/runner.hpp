// Runs a user's loop in the order of a stream: on a GPU through the user's own Kokkos, and on a CPU
// on serrate's threads, since Kokkos' own serve only the thread that initialised it.
#pragma once

#include <Kokkos_Core.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "serrate/error.hpp"
#include "serrate/kernel/blame.hpp"

namespace serrate::kernel {

/// The kind of device that this program's Kokkos was built for. Kernels also run on the CPU.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr Device::Kind device_kind = Device::Kind::cuda;
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr Device::Kind device_kind = Device::Kind::hip;
#else
inline constexpr Device::Kind device_kind = Device::Kind::cpu;
#endif

namespace internal {

[[noreturn]] inline void refuse(std::string cause, std::string hint, const char* name,
                                CallSite where) {
  raise({.kind = ErrorKind::device,
         .cause = std::move(cause),
         .hint = std::move(hint),
         .operation = name,
         .called_at = where});
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

/// The user's Kokkos on serrate's streams. Making an instance waits for the device, so each is kept
/// until Kokkos ends.
class Gpu {
 public:
  using Space = Kokkos::DefaultExecutionSpace;
#ifdef KOKKOS_ENABLE_CUDA
  using Stream = cudaStream_t;
  static Device device() { return Device(device_kind, Space().cuda_device()); }
#else
  using Stream = hipStream_t;
  static Device device() { return Device(device_kind, Space().hip_device()); }
#endif

  /// On the caller's thread.
  static void attach(void* stream, Device wanted, const char* name, CallSite where) {
    if (!Kokkos::is_initialized())
      refuse("Kokkos is not initialised", "call Kokkos::initialize first", name, where);
    if (wanted != device()) {
      refuse("the array is on " + to_string(wanted) + ", and this program's Kokkos on " +
                 to_string(device()),
             "", name, where);
    }
    const std::scoped_lock lock(state().mutex);
    if (state().spaces.empty()) Kokkos::push_finalize_hook(&detach_all);
    state().spaces.try_emplace(stream, static_cast<Stream>(stream));
  }

  /// On the stream's worker.
  template <class Body>
  static void loop(void* stream, const char* name, Index items, const Body& body) {
    namespace Hints = Kokkos::Experimental;
    const std::scoped_lock lock(state().mutex);
    const auto found = state().spaces.find(stream);
    if (found == state().spaces.end()) {
      refuse("Kokkos was finalised before the kernel ran", "", name, {});
    }
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>> range(found->second, 0, items);
    // Without the hint, Kokkos sends a large functor through constant memory and blocks the host.
    Kokkos::parallel_for(name, Hints::require(range, Hints::WorkItemProperty::HintLightWeight),
                         body);
  }

 private:
  struct State {
    std::mutex mutex;
    std::map<void*, Space> spaces;
  };

  /// Never destroyed, since a worker may outlast this program's static objects.
  static State& state() {
    static auto* const instance = new State;
    return *instance;
  }

  static void detach_all() {
    seam::finish_all();
    const std::scoped_lock lock(state().mutex);
    for (const auto& entry : state().spaces) entry.second.fence();
    state().spaces.clear();
  }
};

#else

struct Gpu {
  static void attach(void* /*stream*/, Device wanted, const char* name, CallSite where) {
    refuse("the array is on " + to_string(wanted) + ", and this program's Kokkos has no GPU",
           "build it with a Kokkos for that GPU, or move the array with to_backend", name, where);
  }

  template <class Body>
  static void loop(void* /*stream*/, const char* /*name*/, Index /*items*/, const Body& /*body*/) {}
};

#endif

/// `run`, safe to drop at any time. A kernel that an error has skipped, or that a plan has
/// recorded, may outlast Kokkos. Its captured Views can then no longer be freed, so it stays.
template <class Run>
auto held(const Run& run) {
  const auto drop = [may_have_views = Kokkos::is_initialized()](const Run* copy) {
    if (!may_have_views || Kokkos::is_initialized()) delete copy;
  };
  return [copy = std::shared_ptr<const Run>(new Run(run), drop)](auto&&... arguments) {
    (*copy)(arguments...);
  };
}

class Runner {
 public:
  /// @throws DeviceError if this program cannot run a kernel on `device`.
  Runner(const char* name, Device device, CallSite where)
      : name_(name), stream_(seam::native_stream(device)) {
    if (is_on_gpu()) Gpu::attach(stream_, device, name, where);
    // A kernel that is still queued may hold Views, which must end before Kokkos does.
    static std::once_flag hooked;
    std::call_once(hooked, [] { Kokkos::push_finalize_hook(&seam::finish_all); });
  }

  [[nodiscard]] bool is_on_gpu() const { return stream_ != nullptr; }

  /// Queues `body(i)` for each `i` below `items`. An exception is blamed on row `i * rows_each`.
  template <class Body>
  void loop(seam::Session& session, Index items, Index rows_each, const Body& body) const {
    if (items == 0) return;
    if (is_on_gpu()) {
      Gpu::loop(stream_, name_, items, body);
      return session.launched(items);
    }
    session.loop(items, [body, rows_each, fault = session.fault](Index i, Index last) {
      try {
        for (; i < last; ++i) body(i);
      } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): it has been reported.
      } catch (...) {
        Blame{fault, i * rows_each}.report(0, Fault::exception);
      }
    });
  }

 private:
  const char* name_;
  void* stream_;
};

}  // namespace internal
}  // namespace serrate::kernel
