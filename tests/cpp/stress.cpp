// Threads apply random operations to arrays that they share, on their own streams and a common one,
// and compare each read with a sequential model.
#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "isolation.hpp"

namespace serrate::testing {
namespace {

using List = std::vector<Index>;
using Lists = std::vector<List>;

constexpr int threads = 8;
constexpr int steps = 400;
constexpr Index modulus = 1009;
constexpr Index room = Index{512} << 20;

/// An injected error is known by the line that it blames, which encodes its thread and step.
CallSite site_of(int fault) { return {"injected", fault}; }
int thread_of(int fault) { return fault / steps; }

struct Modelled {
  Array array;
  Lists lists;
  /// The errors that it depends on. With any, `lists` has no meaning.
  std::set<int> faults;
};

/// What the threads share. Catch2's assertions are for one thread, so problems are collected.
struct World {
  Device device;
  /// Whether the limit also drops at random, so that any work may fail and hide its checks.
  bool is_squeezed;
  std::size_t limit = static_cast<std::size_t>(stats().bytes_in_use + room);
  Stream common{device};

  std::mutex mutex{};
  std::map<int, Modelled> shelf{};
  std::map<int, ErrorFacts> injected{};
  std::set<int> raised{};
  std::set<int> synchronized{};
  std::vector<std::string> problems{};
  std::atomic<int> values_read = 0;

  void complain(const std::string& problem) {
    const std::scoped_lock lock(mutex);
    problems.push_back(problem);
  }

  /// The injected error that `facts` reports, if it is not one of the squeeze.
  std::optional<int> identify(const ErrorFacts& facts) {
    if (is_squeezed && facts.kind == ErrorKind::memory) return std::nullopt;
    const std::scoped_lock lock(mutex);
    const auto found = injected.find(facts.called_at.line);
    if (found == injected.end() || found->second.kind != facts.kind ||
        found->second.list != facts.list) {
      problems.push_back(std::string("unexpected: ") + Error(facts).what());
      return std::nullopt;
    }
    raised.insert(found->first);
    if (facts.reported_by == "synchronize" && !synchronized.insert(found->first).second) {
      problems.push_back(std::string("raised twice: ") + Error(facts).what());
    }
    return found->first;
  }

  void drain(const Stream& stream) {
    while (const auto facts = error_of([&] { stream.synchronize(); })) identify(*facts);
  }
};

Index sum_of(const List& list) { return std::accumulate(list.begin(), list.end(), Index{0}); }

class Actor {
 public:
  Actor(World& world, int thread, unsigned seed)
      : world_(&world), thread_(thread), random_(seed * threads + thread), own_(world.device) {
    own_.set_wait_policy(thread % 2 == 0 ? WaitPolicy::automatic : WaitPolicy::sleep);
  }

  void run() {
    for (int step = 0; step < steps; ++step) {
      const StreamScope scope(below(3) == 0 ? world_->common : own_);
      if (const auto facts = error_of([&] { act(thread_ * steps + step); })) {
        if (world_->identify(*facts)) world_->complain("an error in the data was raised early");
      }
    }
  }

  [[nodiscard]] const Stream& stream() const { return own_; }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }

  void act(int fault) {
    if (world_->is_squeezed && thread_ == 0) {
      set_memory_limit(world_->device, below(8) == 0 ? below(200'000) : world_->limit);
    }
    if (held_.size() < 4) return held_.push_back(fresh());
    Modelled& x = held_[below(held_.size())];
    switch (below(16)) {
      case 0:
      case 1:
      case 2: return read(x);
      case 3: return static_cast<void>(evaluate(x.array));
      case 4: return world_->drain(current_stream(world_->device));
      case 5: return trade(x);
      case 6: x = fresh(); return;
      default: x = operate(x, held_[below(held_.size())], fault);
    }
  }

  /// Now and then large enough for the CPU's threads and for several tiles.
  Modelled fresh() {
    Lists lists(2 + (below(16) == 0 ? below(3000) : below(10)));
    const int shortest = below(4) == 0 ? 0 : 3;
    List offsets{0};
    List items;
    for (List& list : lists) {
      list.resize(shortest + below(20));
      for (Index& item : list) items.push_back(item = below(modulus));
      offsets.push_back(std::ssize(items));
    }
    return {from_offsets(offsets, on(world_->device, items)), lists, {}};
  }

  void trade(Modelled& x) {
    const std::scoped_lock lock(world_->mutex);
    std::swap(world_->shelf.try_emplace(below(4), x).first->second, x);
  }

  void inject(Modelled& x, int fault, const ErrorFacts& facts) {
    const std::scoped_lock lock(world_->mutex);
    world_->injected[fault] = facts;
    x.faults.insert(fault);
  }

  template <class Amount>
  static void add(Modelled& x, const Array& amounts, const Amount& amount_for) {
    x.array = (x.array + amounts) % modulus;
    for (List& list : x.lists) {
      const Index amount = amount_for(list);
      for (Index& item : list) item = (item + amount) % modulus;
    }
  }

  Modelled operate(Modelled x, const Modelled& y, int fault) {
    switch (below(10)) {
      case 0:
        x.array = x.array[x.array % 3 != 0];
        for (List& list : x.lists) std::erase_if(list, [](Index item) { return item % 3 == 0; });
        break;
      case 1:
        x.array = x.array[num(x.array) > 2];
        std::erase_if(x.lists, [](const List& list) { return list.size() <= 2; });
        break;
      case 2:
        x.array = x.array[{every, Range{1}}];
        for (List& list : x.lists) list.erase(list.begin(), list.begin() + (list.empty() ? 0 : 1));
        break;
      case 3: add(x, sum(x.array, 1), &sum_of); break;
      case 4: add(x, num(x.array, 0), [&](const List&) { return std::ssize(x.lists); }); break;
      case 5: {
        Index total = 0;
        for (const List& list : y.lists) total += sum_of(list);
        add(x, sum(y.array), [=](const List&) { return total; });
        x.faults.insert(y.faults.begin(), y.faults.end());
        break;
      }
      case 6:
        if (x.lists.size() + y.lists.size() > 5000) break;
        x.array = concatenate({x.array, y.array});
        x.lists.insert(x.lists.end(), y.lists.begin(), y.lists.end());
        x.faults.insert(y.faults.begin(), y.faults.end());
        break;
      case 7:
        x.array = to_backend_async(to_backend_async(x.array, "cpu"), world_->device);
        if (below(4) == 0) exhaust_memory(x, fault);
        break;
      default: add_first_items(x, fault);
    }
    return x;
  }

  void add_first_items(Modelled& x, int fault) {
    const Index empty = std::ranges::find(x.lists, List()) - x.lists.begin();
    if (x.faults.empty() && empty < std::ssize(x.lists)) {
      inject(x, fault, {.kind = ErrorKind::index, .list = empty});
    }
    add(x, x.array[Slice({every, 0}, site_of(fault))],
        [](const List& list) { return list.empty() ? 0 : list[0]; });
  }

  void exhaust_memory(Modelled& x, int fault) {
    const Array row = on(world_->device, List(20'000));
    const Array square = copy(row[{every, new_axis}] + row, site_of(fault));
    inject(x, fault, {.kind = ErrorKind::memory});
    evaluate(square);
    x.array = x.array + sum(square);
  }

  void read(const Modelled& x) {
    Lists found;
    const auto facts = error_of([&] { found = to_vector<List>(x.array); });
    if (!facts) {
      ++world_->values_read;
      if (!x.faults.empty()) return world_->complain("an error became a value");
      if (found != x.lists) world_->complain("a wrong value");
    } else if (const std::optional<int> fault = world_->identify(*facts)) {
      // Only the operations of one thread have an order that the model knows.
      const auto earliest = x.faults.lower_bound(thread_of(*fault) * steps);
      if (earliest == x.faults.end() || (*earliest != *fault && !world_->is_squeezed)) {
        world_->complain(std::string("not this array's earliest error: ") + Error(*facts).what());
      }
    }
  }

  World* world_;
  int thread_;
  std::mt19937 random_;
  Stream own_;
  std::vector<Modelled> held_;
};

void run_actors(World& world, unsigned seed) {
  std::vector<Actor> actors;
  for (int thread = 0; thread < threads; ++thread) actors.emplace_back(world, thread, seed);
  std::vector<std::jthread> running;
  for (Actor& actor : actors) running.emplace_back([&actor] { actor.run(); });
  running.clear();
  for (const Actor& actor : actors) world.drain(actor.stream());
  world.drain(world.common);
}

}  // namespace

// Catch2 prints the seed, and --rng-seed repeats each thread's choices.
TEST_CASE("eight threads meet no wrong value, lost error, leak or deadlock", "[stress]") {
  ON_EVERY_DEVICE();
  const bool is_squeezed = GENERATE(false, true);
  const unsigned seed = GENERATE(take(1, random(0U, 1'000'000U)));
  CAPTURE(is_squeezed, seed);
  const Index bytes_before = settled_bytes();
  {
    const MemoryLimit limit(device, room);
    World world{device, is_squeezed};
    run_actors(world, seed);
    CAPTURE(world.problems);
    CHECK(world.problems.empty());
    CHECK(world.values_read > 0);
    if (!is_squeezed) {
      CHECK_FALSE(world.injected.empty());
      CHECK(world.raised.size() == world.injected.size());
    }
  }
  CHECK(settled_bytes() == bytes_before);
}

}  // namespace serrate::testing
