#include "fibers.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <new>
#include <stdexcept>
#include <utility>

// Both are null unless the program has AddressSanitizer.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace serrate::wide {
namespace {

constexpr int garbage = 0x7f;

std::string setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

/// The barrier of each tile to leave out, counted from 1; or 0.
int skipped_barrier(const std::string& label) {
  static const std::string skip = setting("SERRATE_WIDE_SKIP");
  return skip.starts_with(label + '@') ? std::stoi(skip.substr(label.size() + 1)) : 0;
}

/// Where a fiber or its scheduler goes on, and the bounds of its stack.
struct Context {
  std::jmp_buf resume{};
  const void* stack = nullptr;
  std::size_t stack_bytes = 0;
};

void announce_switch(void** fake_stack, const Context& to) {
  if (&__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(fake_stack, to.stack, to.stack_bytes);
}

/// Notes the bounds of the stack that was left in `from`, if there is one.
void confirm_switch(void* fake_stack, Context* from) {
  if (&__sanitizer_finish_switch_fiber == nullptr) return;
  __sanitizer_finish_switch_fiber(fake_stack, from != nullptr ? &from->stack : nullptr,
                                  from != nullptr ? &from->stack_bytes : nullptr);
}

/// `swapcontext` would make a system call each time, so `ucontext` only starts a fiber.
[[gnu::noinline]] void switch_to(Context& from, Context& to, const ucontext_t* start = nullptr) {
  void* fake_stack = nullptr;
  announce_switch(&fake_stack, to);
  if (_setjmp(from.resume) == 0) {
    if (start != nullptr) setcontext(start);
    _longjmp(to.resume, 1);
  }
  confirm_switch(fake_stack, nullptr);
}

/// What a thread of the team is waiting for.
enum class Stop : std::uint8_t { nothing, group, barrier, scan, next_tile };

struct Fiber {
  static constexpr std::size_t stack_bytes = std::size_t{1} << 20U;

  Fiber()
      : memory(mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0)),
        context{.stack = memory, .stack_bytes = stack_bytes} {
    if (memory == MAP_FAILED) throw std::bad_alloc();
    mprotect(memory, getpagesize(), PROT_NONE);
  }
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() {
    ASAN_UNPOISON_MEMORY_REGION(memory, stack_bytes);
    munmap(memory, stack_bytes);
  }

  void* memory;
  Context context;
  Stop stop = Stop::next_tile;
  /// The barriers that the thread has come to in this tile.
  int barriers = 0;
  /// What the thread gives to a scan, and then what it gets.
  std::int64_t value = 0;
};

}  // namespace

/// The fibers of one CPU thread, which it keeps for all its launches.
class Scheduler {
 public:
  static Scheduler& of_this_thread() {
    thread_local Scheduler scheduler;
    return scheduler;
  }

  /// Returns whether the threads kept in step.
  bool run_tile(int threads, int skipped, const std::function<void(const Member&)>& body) {
    while (std::ssize(fibers_) < threads) start_fiber();
    body_ = &body;
    skipped_ = skipped;
    for (int rank = 0; rank < threads; ++rank) {
      fibers_[rank].stop = Stop::nothing;
      fibers_[rank].barriers = 0;
    }
    bool in_step = true;
    for (bool is_running = true; is_running;) {
      const int groups = threads / group_size;
      for (int turn = 0; turn < groups; ++turn)
        run_group(static_cast<int>(in_order(turn, groups)) * group_size);
      is_running = false;
      std::uint64_t sum = 0;
      for (int rank = 0; rank < threads; ++rank) {
        Fiber& fiber = fibers_[rank];
        is_running = is_running || fiber.stop != Stop::next_tile;
        in_step = in_step && fiber.stop == fibers_[0].stop;
        sum += std::exchange(fiber.value, static_cast<std::int64_t>(sum));
      }
    }
    return in_step;
  }

  void barrier(int rank) {
    if (++fibers_[rank].barriers != skipped_) pause(rank, Stop::barrier);
  }

  std::int64_t scan(int rank, std::int64_t value) {
    fibers_[rank].value = value;
    pause(rank, Stop::scan);
    return fibers_[rank].value;
  }

  const GroupValues& exchange(int rank, std::int64_t value) {
    fibers_[rank].value = value;
    pause(rank, Stop::group);
    return exchanged_;
  }

 private:
  /// Runs the group of the threads from `first` on, until they wait for more than each other.
  void run_group(int first) {
    for (bool are_exchanging = true; are_exchanging;) {
      for (int turn = 0; turn < group_size; ++turn) {
        Fiber& fiber = fibers_[first + in_order(turn, group_size)];
        if (fiber.stop != Stop::next_tile) switch_to(context_, fiber.context);
      }
      for (int lane = 0; lane < group_size; ++lane) {
        are_exchanging = are_exchanging && fibers_[first + lane].stop == Stop::group;
        exchanged_[lane] = fibers_[first + lane].value;
      }
    }
  }

  void pause(int rank, Stop stop) {
    fibers_[rank].stop = stop;
    switch_to(fibers_[rank].context, context_);
  }

  void start_fiber() {
    Fiber& fiber = fibers_.emplace_back();
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = {.ss_sp = fiber.memory, .ss_flags = 0, .ss_size = Fiber::stack_bytes};
    start.uc_link = nullptr;
    makecontext(&start, &serve, 0);
    switch_to(context_, fiber.context, &start);
  }

  /// The life of the newest fiber.
  static void serve() {
    Scheduler& self = of_this_thread();
    confirm_switch(nullptr, &self.context_);
    const Member member(self, static_cast<int>(self.fibers_.size()) - 1);
    while (true) {
      self.pause(member.team_rank(), Stop::next_tile);
      (*self.body_)(member);
    }
  }

  Context context_;
  std::deque<Fiber> fibers_;
  const std::function<void(const Member&)>* body_ = nullptr;
  int skipped_ = 0;
  GroupValues exchanged_{};
};

void Member::team_barrier() const { scheduler_->barrier(rank_); }

std::int64_t Member::team_scan(std::int64_t value) const { return scheduler_->scan(rank_, value); }

const GroupValues& Member::exchange(std::int64_t value) const {
  return scheduler_->exchange(rank_, value);
}

void run_teams(const std::string& label, std::int64_t tiles, int threads, std::size_t scratch,
               const TileBody& body) {
  constexpr std::size_t alignment = 16;
  const std::unique_ptr<void, void (*)(void*)> block(allocate_garbage(scratch, alignment),
                                                     &std::free);
  if (!block) throw std::bad_alloc();
  const int skipped = skipped_barrier(label);
  for (std::int64_t turn = 0; turn < tiles; ++turn) {
    const std::int64_t tile = in_order(turn, tiles);
    std::memset(block.get(), garbage, scratch);
    const auto on_tile = [&](const Member& member) { body(member, block.get(), tile); };
    if (!Scheduler::of_this_thread().run_tile(threads, skipped, on_tile)) {
      throw std::logic_error("the threads of " + label + " do not all meet at a barrier, in tile " +
                             std::to_string(tile));
    }
  }
}

std::int64_t in_order(std::int64_t turn, std::int64_t count) {
  static const bool backwards = setting("SERRATE_WIDE_ORDER") == "backwards";
  return backwards ? count - 1 - turn : turn;
}

void* allocate_garbage(std::size_t bytes, std::size_t alignment) {
  void* block = nullptr;
  return posix_memalign(&block, alignment, bytes) == 0 ? std::memset(block, garbage, bytes)
                                                       : nullptr;
}

}  // namespace serrate::wide
