// How a primitive's tiles are handed to threads. A kernel is written for a team of any size, and
// a launcher supplies the teams: Kokkos teams on a GPU, single threads on a CPU.
#pragma once

#include <Kokkos_Core.hpp>

#include <atomic>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/interpreter.hpp"

namespace serrate::kernels {

/// Hands out consecutive aligned arrays from a block of scratch or workspace.
class Carver {
 public:
  SERRATE_INLINE explicit Carver(void* block) : next_(static_cast<char*>(block)) {}

  template <class T>
  SERRATE_INLINE static constexpr std::size_t bytes(Index count) {
    return divide_up(static_cast<std::size_t>(count) * sizeof(T), alignment) * alignment;
  }

  template <class T>
  SERRATE_INLINE T* take(Index count) {
    void* taken = next_;
    next_ += bytes<T>(count);
    return static_cast<T*>(taken);
  }

  SERRATE_INLINE void* rest() const { return next_; }

 private:
  static constexpr std::size_t alignment = 64;
  char* next_;
};

/// Calls `function(i)` for each `i` below `count`, with neighbouring threads on neighbouring items.
template <class Team, class Count, class Function>
SERRATE_INLINE void share(const Team& team, Count count, const Function& function) {
  SERRATE_UNROLL_4
  for (Count i = team.rank(); i < count; i += Team::size) function(i);
}

/// Sets `to[i]` to `change(from[i])` for each `i` below `count`, which is at most `Most`. A thread
/// of a large team starts all its loads before it waits for one.
template <int Most, class Team, class T, class Change>
SERRATE_INLINE void copy_tile(const Team& team, int count, T* to, const T* from,
                              const Change& change) {
  if constexpr (Team::size == 1) {
    for (int i = 0; i < count; ++i) to[i] = change(from[i]);
  } else {
    constexpr int each = divide_up(Most, Team::size);
    T held[each];
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) {
      held[k] = k * Team::size + team.rank() < count ? from[k * Team::size + team.rank()] : T{};
    }
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) {
      if (const int i = k * Team::size + team.rank(); i < count) to[i] = change(held[k]);
    }
  }
}

/// Runs a program on `count` items. Values of `item_bytes` each are staged, and may be read after
/// a barrier.
template <class Team, class Program>
SERRATE_INLINE void evaluate(const Team& team, const Program& program, Stretch stretch,
                             int item_bytes, void* slots) {
  constexpr int width = Team::Machine::width;
  SERRATE_NO_UNROLL
  for (int done = 0; done < stretch.count; done += width) {
    const Stretch part{stretch.first + done, smaller(width, stretch.count - done),
                       static_cast<char*>(stretch.staging) + std::ptrdiff_t{done} * item_bytes,
                       stretch.lowest_guide, stretch.streams && stretch.count - done >= width};
    team.interpret(program, part, slots);
  }
}

/// The threads of a Kokkos team.
template <class Member, int Threads, class Shape>
class WideTeam {
 public:
  using Machine = CellMachine<Threads, Shape>;
  static constexpr int size = Threads;
  /// How far ahead of its own tile a team should `prefetch`; 0 if that does nothing.
  static constexpr Index items_ahead = Shape::items_ahead;

  SERRATE_INLINE static void prefetch(const void* from, unsigned bytes) {
    Shape::prefetch(from, bytes);
  }

  /// Whether a thread can `fetch` 16 bytes into scratch, where they are after `await_fetches`.
  static constexpr bool can_fetch = Shape::can_fetch;
  SERRATE_INLINE static void fetch(void* to, const void* from) { Shape::fetch(to, from); }
  SERRATE_INLINE static void await_fetches() { Shape::await_fetches(); }

  SERRATE_INLINE WideTeam(const Member& member, void* scratch)
      : member_(member), scratch_(scratch) {}

  SERRATE_INLINE int rank() const { return member_.team_rank(); }
  SERRATE_INLINE Carver scratch() const { return Carver(scratch_); }
  SERRATE_INLINE void barrier() const { member_.team_barrier(); }

  /// The sum of the integers of the threads of lower rank, which may wrap. This is also a barrier.
  template <class T>
  SERRATE_INLINE T sum_before(T value) const {
    const auto bits = static_cast<std::make_unsigned_t<T>>(value);
    return static_cast<T>(Shape::template sum_before<groups>(member_, bits));
  }

  // A team is made of groups of consecutive threads, its lanes. The whole group must make each of
  // these calls, and only `group_barrier` orders its use of memory.
  static constexpr int group_size = 32;
  static constexpr int groups = Threads / group_size;
  SERRATE_INLINE int group() const { return static_cast<unsigned>(rank()) / group_size; }
  SERRATE_INLINE int lane() const { return static_cast<unsigned>(rank()) % group_size; }
  SERRATE_INLINE void group_barrier() const { Shape::group_barrier(member_); }
  /// Lanes count round and round.
  template <class T>
  SERRATE_INLINE T from_lane(T value, int lane) const {
    return Shape::from_lane(member_, value, lane);
  }
  /// A bit for each lane.
  SERRATE_INLINE std::uint32_t lanes_where(bool holds) const {
    return Shape::lanes_where(member_, holds);
  }
  SERRATE_INLINE std::uint32_t lanes_alike(unsigned byte) const {
    return Shape::lanes_alike(member_, byte);
  }

  /// Adds one to a counter in the team's scratch, and gives its value before.
  SERRATE_INLINE static std::uint32_t increment(std::uint32_t* counter) {
    return Kokkos::atomic_fetch_add(counter, std::uint32_t{1});
  }

  template <class Program>
  SERRATE_INLINE void interpret(const Program& program, Stretch stretch, void* slots) const {
    Interpreter<Machine, Program>::run(program, stretch, slots, rank());
  }

 private:
  Member member_;
  void* scratch_;
};

/// A kernel that interprets nothing may name a lesser `load`, and is then held to fewer registers,
/// so that more of its loads are in flight.
template <class Kernel>
inline constexpr Load load_of = Load::heavy;
template <class Kernel>
  requires requires { Kernel::load; }
inline constexpr Load load_of<Kernel> = Kernel::load;

/// Launches on an execution space with many threads to a team. `Shape` gives `threads`, the size
/// of a team; `map_threads`, that of one whose threads share nothing; `fold_threads`, that of one
/// which folds stored items; `items`, the items that a thread interprets at once;
/// `resident(team_size, load)`, the teams whose registers should fit a multiprocessor together;
/// `prefetch(from, bytes)`, which starts to bring memory into the cache, and `items_ahead`, how
/// early to call it; `can_fetch`, with the calls that `WideTeam` describes; the exchanges within a
/// group; and `submit(launch)`, which calls `launch` and checks for an error.
template <class Space, class Shape>
class WideLauncher {
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;

 public:
  template <int Threads>
  using TeamOf = WideTeam<Member, Threads, Shape>;
  using Team = TeamOf<Shape::threads>;
  using MapTeam = TeamOf<Shape::map_threads>;
  using FoldTeam = TeamOf<Shape::fold_threads>;
  /// One team joins all the parts of a huge list.
  using JoinTeam = TeamOf<512>;
  /// A thread for each value of a digit.
  using RadixTeam = TeamOf<256>;

  /// Teams whose interpreter has only the instructions of a plain program, and so few registers.
  struct PlainShape : Shape {
    static constexpr bool is_plain = true;
  };
  template <class Other>
  using Plain =
      std::conditional_t<Shape::has_plain_teams, WideTeam<Member, Other::size, PlainShape>, Other>;

  /// A block's programs need many slots, and most of its columns are short.
  struct BlockShape : Shape {
    static constexpr int items = 4;
    static constexpr Index items_ahead = Shape::items_ahead > 0 ? 1024 : 0;
  };
  using BlockTeam = WideTeam<Member, Shape::threads, BlockShape>;

  /// The most teams worth starting when each of them has a cost of its own.
  static constexpr Index enough_teams = 2048;
  /// The most items that are better sorted by counting than by merging; a power of two.
  static constexpr int sorted_by_counting = 128;
  /// The widest digit of a radix sort. A tile should hold several items for each of its values.
  static constexpr int digit_bits = 8;

  WideLauncher(Space space, std::atomic<Index>& launches)
      : space_(std::move(space)), launches_(&launches) {}

  /// The threads that the device can hold at once.
  int concurrency() const { return space_.concurrency(); }

  /// Calls `kernel(team, tile)` for each tile.
  template <class TeamType = Team, class Kernel>
  void tiles(const std::string& label, Index count, std::size_t scratch,
             const Kernel& kernel) const {
    // Kokkos refuses a launch whose scratch lets fewer teams fit than the second bound says, and
    // on AMD that bound counts wavefronts. Few large teams cap the registers just as well.
    constexpr Load load = TeamType::Machine::is_plain ? Load::plain : load_of<Kernel>;
    constexpr int threads = TeamType::size * Shape::resident(TeamType::size, load);
    constexpr int teams = divide_up(threads, 1024);
    using Bounds = Kokkos::LaunchBounds<threads / teams, teams>;
    constexpr Index most = INT32_MAX / TeamType::size;  // HIP limits the threads of a grid.
    for (Index first = 0; first < count; first += most) {
      Kokkos::TeamPolicy<Space, Bounds> policy(space_, int(smaller(count - first, most)),
                                               TeamType::size);
      policy.set_scratch_size(0, Kokkos::PerTeam(static_cast<int>(scratch + 2 * alignment)));
      launch(label, policy, OnTeam<TeamType, Kernel>{first, scratch, kernel});
    }
  }

  /// Calls `kernel(i)` for each `i` below `count`.
  template <class Kernel>
  void items(const std::string& label, Index count, const Kernel& kernel) const {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
    constexpr Index most = Index{1} << 30;
    for (Index first = 0; first < count; first += most) {
      launch(label, Policy(space_, first, smaller(first + most, count)), kernel);
    }
  }

  /// Kokkos aligns scratch to 8 bytes, and may use as many of a request to do so.
  static constexpr std::size_t alignment = 16;

  SERRATE_INLINE static void* aligned(void* address) {
    return static_cast<char*>(address) + -bit_cast<std::uintptr_t>(address) % alignment;
  }

  template <class TeamType, class Kernel>
  struct OnTeam {
    Index first;
    std::size_t scratch;
    Kernel kernel;

    SERRATE_INLINE void operator()(const Member& member) const {
      kernel(TeamType(member, aligned(member.team_shmem().get_shmem(scratch + alignment))),
             first + member.league_rank());
      Shape::end_after_tile(member);
    }
  };

 private:
  // Without the hint, Kokkos sends a large functor through constant memory and blocks the host.
  template <class Policy, class Functor>
  void launch(const std::string& label, const Policy& policy, const Functor& functor) const {
    namespace Hints = Kokkos::Experimental;
    const auto hinted = Hints::require(policy, Hints::WorkItemProperty::HintLightWeight);
    Shape::submit([&] { Kokkos::parallel_for(label, hinted, functor); });
    launches_->fetch_add(1, std::memory_order_relaxed);
  }

  Space space_;
  std::atomic<Index>* launches_;
};

/// A team of one CPU thread. `Vectors::interpret` is `Interpreter<Vectors::Machine>::run`,
/// compiled for the best instruction set that the CPU has.
template <class Vectors>
class SoloTeam {
 public:
  using Machine = typename Vectors::Machine;
  using InstructionSet = Vectors;
  static constexpr int size = 1;
  static constexpr Index items_ahead = 0;

  explicit SoloTeam(std::size_t scratch_bytes) {
    struct alignas(64) Line {
      char bytes[64];
    };
    thread_local std::vector<Line> lines;
    const std::size_t needed = scratch_bytes / sizeof(Line) + 1;
    if (lines.size() < needed) lines.resize(needed);
    scratch_ = lines.data();
  }

  static constexpr int rank() { return 0; }
  Carver scratch() const { return Carver(scratch_); }
  static void barrier() {}
  static Index sum_before(Index /*value*/) { return 0; }
  static std::uint32_t increment(std::uint32_t* counter) { return (*counter)++; }
  template <class Program>
  static void interpret(const Program& program, Stretch stretch, void* slots) {
    Vectors::interpret(abi::view_of(program), stretch, slots);
  }

 private:
  void* scratch_;
};

/// Launches on a host execution space of one thread. With a crew, that thread deals the tiles out
/// in blocks: `share(blocks, body)` calls `body(block)` on any of the crew's `size()` threads.
template <class Space, class Crew, class Vectors>
class SoloLauncher {
 public:
  using Team = SoloTeam<Vectors>;
  using MapTeam = Team;
  using FoldTeam = Team;
  using JoinTeam = Team;
  using RadixTeam = Team;
  using BlockTeam = Team;
  template <class Other>
  using Plain = Other;

  static constexpr Index enough_teams = 128;
  static constexpr int sorted_by_counting = 32;
  static constexpr int digit_bits = 11;

  SoloLauncher(Space space, Crew* crew, std::atomic<Index>& launches)
      : space_(std::move(space)), crew_(crew), launches_(&launches) {}

  template <class TeamType = Team, class Kernel>
  void tiles(const std::string& label, Index count, std::size_t scratch,
             const Kernel& kernel) const {
    blocks(label, count, [&](Index first, Index last) {
      const TeamType team(scratch);
      for (Index tile = first; tile < last; ++tile) kernel(team, tile);
    });
  }

  template <class Kernel>
  void items(const std::string& label, Index count, const Kernel& kernel) const {
    blocks(label, count, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) kernel(i);
    });
  }

 private:
  template <class Function>
  void blocks(const std::string& label, Index count, const Function& function) const {
    if (count == 0) return;
    launches_->fetch_add(1, std::memory_order_relaxed);
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(space_, 0, 1), [&](int) {
      if (crew_ == nullptr || count == 1) return function(0, count);
      constexpr Index blocks_per_thread = 16;
      const Index size = divide_up(count, blocks_per_thread * crew_->size());
      crew_->share(static_cast<int>(divide_up(count, size)), [&](Index block) {
        function(block * size, smaller((block + 1) * size, count));
      });
    });
  }

  Space space_;
  Crew* crew_;
  std::atomic<Index>* launches_;
};

/// As `launcher.tiles`, for a kernel that runs `program`.
template <class Team, class Launcher, class Kernel>
void interpret_tiles(const Launcher& launcher, const std::string& label, Index count,
                     std::size_t scratch, const abi::Program& program, const Kernel& kernel) {
  scratch += Team::Machine::scratch_bytes(program.slots);
  if (!program.is_plain) return launcher.template tiles<Team>(label, count, scratch, kernel);
  launcher.template tiles<typename Launcher::template Plain<Team>>(label, count, scratch, kernel);
}

/// Specialised for each descriptor, with `workspace(job)` and `run(launcher, job, workspace)`.
template <class Launcher, class Job>
struct Primitive;

}  // namespace serrate::kernels
