// A GPU's team on one CPU thread. Each of its threads is a fiber, which runs alone from one barrier
// to the next. That is a legal schedule, and the one in which a missing barrier does most harm.
//
//   SERRATE_WIDE_ORDER=backwards            runs tiles, items and ranks from the last to the first
//   SERRATE_WIDE_SKIP=serrate::scan@2       leaves out the second barrier in that kernel's tiles
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace serrate::wide {

class Scheduler;

inline constexpr int group_size = 32;
using GroupValues = std::array<std::int64_t, group_size>;

/// The members of a Kokkos team's thread that `WideTeam` calls.
class Member {
 public:
  Member(Scheduler& scheduler, int rank) : scheduler_(&scheduler), rank_(rank) {}

  [[nodiscard]] int team_rank() const { return rank_; }
  void team_barrier() const;
  /// The sum over the lower ranks. As in Kokkos, it is also a barrier.
  [[nodiscard]] std::int64_t team_scan(std::int64_t value) const;
  /// What each thread of the group has given.
  [[nodiscard]] const GroupValues& exchange(std::int64_t value) const;

 private:
  Scheduler* scheduler_;
  int rank_;
};

using TileBody = std::function<void(const Member& member, void* scratch, std::int64_t tile)>;

/// Runs a team of `threads` on each tile. The scratch has exactly that size, and starts as garbage.
/// @throws std::logic_error if a team's threads do not all meet at the same kind of barrier.
void run_teams(const std::string& label, std::int64_t tiles, int threads, std::size_t scratch,
               const TileBody& body);

/// Which of `count` things has its `turn`.
std::int64_t in_order(std::int64_t turn, std::int64_t count);

/// Exactly `bytes`, which are filled with values that no test expects: huge as integers and as
/// reals.
void* allocate_garbage(std::size_t bytes, std::size_t alignment);

}  // namespace serrate::wide
