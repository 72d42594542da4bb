// A launcher with a GPU's teams, tiles and limits, whose threads are fibers.
#pragma once

#include <bit>
#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "backends/gpu/traits.hpp"
#include "fibers.hpp"
#include "kernels/team.hpp"

#ifdef SERRATE_WIDE_CUDA
#include "backends/cuda/tiles.hpp"
#else
#include "backends/hip/tiles.hpp"
#endif

namespace serrate::wide {
struct Space {};
}  // namespace serrate::wide

/// All that `WideLauncher` needs of a space, as long as it launches nothing itself.
template <>
class Kokkos::TeamPolicy<serrate::wide::Space> {
 public:
  using member_type = serrate::wide::Member;
};

namespace serrate::wide {

#ifdef SERRATE_WIDE_CUDA
using Tiles = backend::CudaTiles;
inline constexpr const char* vendor = "NVIDIA";
#else
using Tiles = backend::HipTiles;
inline constexpr const char* vendor = "AMD";
#endif

struct Shape : Tiles {
  /// Reads both ends of the range, so that AddressSanitizer checks it.
  static void prefetch(const void* from, unsigned bytes) {
    if (items_ahead == 0 || bytes == 0) return;
    const volatile char* range = static_cast<const char*>(from);
    [[maybe_unused]] const bool same = range[0] == range[bytes - 1];
  }

  /// Until the wait, the target holds neither its old bytes nor its new. The last fetch lands
  /// first.
  static void fetch(void* to, const void* from) {
    if ((std::bit_cast<std::uintptr_t>(to) | std::bit_cast<std::uintptr_t>(from)) % 16 != 0)
      throw std::logic_error("a fetch is not aligned");
    std::memset(to, 0xa5, 16);
    fetches.emplace_back(to, from);
  }

  static void await_fetches() {
    for (; !fetches.empty(); fetches.pop_back())
      std::memcpy(fetches.back().first, fetches.back().second, 16);
  }

  template <class T>
  static T from_lane(const Member& member, T value, int lane) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    std::memcpy(&value, &member.exchange(bits)[lane & (group_size - 1)], sizeof value);
    return value;
  }

  static std::uint32_t lanes_where(const Member& member, bool holds) {
    const std::uint32_t alike = lanes_alike(member, holds ? 1 : 0);
    return holds ? alike : ~alike;
  }

  static std::uint32_t lanes_alike(const Member& member, unsigned byte) {
    const GroupValues& values = member.exchange(byte);
    std::uint32_t alike = 0;
    for (int lane = 0; lane < group_size; ++lane) alike |= (values[lane] == byte ? 1U : 0U) << lane;
    return alike;
  }

  template <int Groups, class T>
  static T sum_before(const Member& member, T value) {
    return static_cast<T>(member.team_scan(static_cast<std::int64_t>(value)));
  }

  static void group_barrier(const Member& member) { static_cast<void>(member.exchange(0)); }

 private:
  static inline thread_local std::vector<std::pair<void*, const void*>> fetches;
};

/// Inherits the constants by which kernels tune themselves for a GPU.
class FiberLauncher : public kernels::WideLauncher<Space, Shape> {
 public:
  explicit FiberLauncher(std::atomic<Index>& launches)
      : WideLauncher({}, launches), launched_(&launches) {}

  template <class TeamType = Team, class Kernel>
  void tiles(const std::string& label, Index count, std::size_t scratch,
             const Kernel& kernel) const {
    // Kokkos keeps two more doubles than a team has threads, for its scans.
    constexpr std::size_t overhead = 2 * alignment + sizeof(double) * (TeamType::size + 2);
    if (count > 0 && scratch + overhead > backend::team_scratch_bytes) {
      throw std::length_error(label + " asks for " + std::to_string(scratch) +
                              " bytes of scratch, which is more than a GPU grants");
    }
    note_launch<Kernel>(count);
    run_teams(label, count, TeamType::size, scratch,
              [&](const wide::Member& member, void* block, Index tile) {
                kernel(TeamType(member, block), tile);
              });
  }

  template <class Kernel>
  void items(const std::string& /*label*/, Index count, const Kernel& kernel) const {
    note_launch<Kernel>(count);
    for (Index turn = 0; turn < count; ++turn) kernel(in_order(turn, count));
  }

 private:
  template <class Kernel>
  void note_launch(Index count) const {
    static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) < 4096,
                  "a kernel must fit a launch's arguments");
    if (count > 0) launched_->fetch_add(1, std::memory_order_relaxed);
  }

  std::atomic<Index>* launched_;
};

}  // namespace serrate::wide

namespace serrate::backend {

class Executor {
 public:
  using Launcher = wide::FiberLauncher;

  Launcher launcher;
};

}  // namespace serrate::backend
