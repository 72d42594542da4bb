// Keeps the application's Views alive while serrate uses their memory.
//
// serrate lets go of memory on its own threads, where a View must not end: freeing one fences,
// calls Kokkos Tools, and may race with Kokkos::finalize. So a View that serrate has let go waits
// here for one of the application's threads.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "serrate/kernel_seam.hpp"

namespace serrate::kokkos::internal {

class Keeper {
 public:
  /// Never destroyed. A View that an array still uses at Kokkos::finalize can no longer be freed,
  /// and stays valid until the process ends.
  static Keeper& instance() {
    static auto* const keeper = new Keeper;
    return *keeper;
  }

  /// Holds a copy of `view` at least while the result lasts.
  template <class View>
  std::shared_ptr<const void> keep(const View& view, Device device) {
    const auto set_aside = [this](Kept* kept) {
      const std::scoped_lock lock(mutex_);
      unused_.emplace_back(kept);
    };
    return std::shared_ptr<Kept>(new KeptView<View>(view, device), set_aside);
  }

  /// Drops the copies that serrate has let go. The last copy of a View is freed with a fence, so it
  /// waits for a call at which its `device` `is_idle()`, unless too much memory is waiting.
  template <class IsIdle>
  void tidy(Device device, const IsIdle& is_idle) {
    constexpr std::size_t most_bytes = std::size_t{256} << 20U;
    constexpr std::size_t most_views = 1024;
    List last = take_unused();
    std::size_t bytes = 0;
    for (std::unique_ptr<Kept>& kept : last) {
      if (kept->is_last()) {
        bytes += kept->bytes;
      } else {
        kept.reset();
      }
    }
    std::erase(last, nullptr);
    if (last.empty() || bytes > most_bytes || last.size() > most_views) return;
    if (is_idle()) std::erase_if(last, [&](const auto& kept) { return kept->device == device; });
    const std::scoped_lock lock(mutex_);
    for (std::unique_ptr<Kept>& kept : last) unused_.push_back(std::move(kept));
  }

  /// Waits for serrate's work, and frees every View that no array uses.
  void release() {
    if (!Kokkos::is_initialized()) return;
    // A View of serrate's own memory may be all that still holds one of the application's.
    do {
      kernel::seam::finish_all();
    } while (!take_unused().empty());
  }

 private:
  struct Kept {
    Kept(Device where, std::size_t size) : device(where), bytes(size) {}
    Kept(const Kept&) = delete;
    Kept& operator=(const Kept&) = delete;
    virtual ~Kept() = default;
    [[nodiscard]] virtual bool is_last() const = 0;

    Device device;
    std::size_t bytes;
  };

  template <class View>
  struct KeptView final : Kept {
    KeptView(const View& original, Device where)
        : Kept(where, original.span() * sizeof(typename View::value_type)), view(original) {}
    [[nodiscard]] bool is_last() const override { return view.use_count() == 1; }

    View view;
  };

  using List = std::vector<std::unique_ptr<Kept>>;

  Keeper() {
    Kokkos::push_finalize_hook([this] { release(); });
  }

  List take_unused() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(unused_, {});
  }

  std::mutex mutex_;
  List unused_;
};

}  // namespace serrate::kokkos::internal
