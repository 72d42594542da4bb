#include "serrate/plan.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "array/exits.hpp"
#include "array/operation.hpp"
#include "layout/columns.hpp"
#include "serrate/histogram.hpp"
#include "support/access.hpp"
#include "transforms/replay/arguments.hpp"
#include "transforms/replay/script.hpp"

namespace serrate {
namespace detail {

/// The scripts that were captured last, by the stream and the types that they are for.
class PlanCache {
 public:
  struct Entry {
    std::string key;
    std::shared_ptr<const Script> script;
    std::any memo;
    /// For each result, whether it is a histogram's edges.
    std::vector<bool> edges;
  };

  std::shared_ptr<const Script> find(const std::string& key, std::any& memo,
                                     std::vector<bool>& edges) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(scripts_, key, &Entry::key);
    if (found == scripts_.end()) return nullptr;
    memo = found->memo;
    edges = found->edges;
    return found->script;
  }

  void add(Entry entry) {
    constexpr std::size_t most = 16;
    Entry oldest;  // Outlives the lock, since letting go of a stream may wait.
    const std::scoped_lock lock(mutex_);
    scripts_.push_front(std::move(entry));
    if (scripts_.size() <= most) return;
    oldest = std::move(scripts_.back());
    scripts_.pop_back();
  }

 private:
  std::mutex mutex_;
  std::deque<Entry> scripts_;
};

}  // namespace detail

namespace {

using namespace detail;

constexpr const char* plan_name = "plan";

std::vector<Array> finish_all(const Operation& operation, std::span<const Layout> layouts) {
  std::vector<Array> arrays;
  for (const Layout& layout : layouts) arrays.push_back(operation.finish(layout));
  return arrays;
}

/// Refuses an array that an enclosing gradient or plan varies, since a replay would hold it fixed.
void require_constant(const ArrayPtr& array, CallSite where) {
  try {
    guard_exit(array->layout(), Exit::transfer, plan_name, where);
  } catch (const TypeError&) {
    raise({.kind = ErrorKind::type,
           .cause = "the function uses an array that varies and is not among its arguments",
           .hint = "pass it as an argument",
           .operation = plan_name,
           .called_at = where});
  }
}

/// Runs the function, and gives its results and its script, or null if it cannot be replayed.
std::pair<std::vector<Array>, std::shared_ptr<const Script>> capture(
    const Plan::Function& function, const std::vector<Array>& arguments, CallSite where) {
  Capture recording;
  std::vector<Column> parts;
  std::vector<Array> stand_ins;
  {
    const Operation operation(plan_name, where, arguments);
    const Arguments hidden(operation.layouts(), true);
    recording.start(parts = hidden.parts());
    stand_ins = finish_all(operation, hidden.layouts());
  }
  std::vector<Array> results = function(stand_ins);

  // As operands, the results must be on the arguments' device.
  stand_ins.insert(stand_ins.end(), results.begin(), results.end());
  const Operation operation(plan_name, where, stand_ins);
  std::vector<Layout> layouts;
  for (const Layout& layout : std::span(operation.layouts()).last(results.size()))
    layouts.push_back(packed(layout));
  if (recording.is_spoiled()) return {std::move(results), nullptr};
  return {std::move(results), std::make_shared<Script>(recording, parts, layouts)};
}

}  // namespace

Plan::Plan() : Plan(nullptr) {}

Plan::Plan(Function function)
    : function_(std::move(function)), cache_(std::make_shared<PlanCache>()) {}

std::vector<Array> Plan::operator()(const std::vector<Array>& arguments, CallSite where) const {
  std::any memo;
  return run(function_, arguments, memo, where);
}

std::vector<Array> Plan::run(const Function& function, const std::vector<Array>& arguments,
                             std::any& memo, CallSite where) const {
  std::string key;
  std::vector<bool> edges;
  {
    Operation operation(plan_name, where, arguments);
    if (!function || arguments.empty())
      fail(ErrorKind::type, "a plan needs a function, and at least one array",
           "a plain number is a constant of the plan, and to_backend makes one lazy");
    const Arguments given(operation.layouts(), false);
    key = text(operation.stream().id(), given.signature());
    if (const std::shared_ptr<const Script> script = cache_->find(key, memo, edges)) {
      for (const ArrayPtr& constant : script->constants()) operation.bring(Access::wrap(constant));
      operation.tally();
      std::vector<Array> results = finish_all(operation, script->replay(given.parts()));
      for (std::size_t i = 0; i < results.size(); ++i)
        Access::state(results[i])->is_edges = edges[i];
      return results;
    }
  }
  auto [results, script] = capture(function, arguments, where);
  if (script) {
    for (const ArrayPtr& constant : script->constants()) require_constant(constant, where);
    for (const Array& result : results) edges.push_back(is_edges(result));
    cache_->add({std::move(key), std::move(script), memo, std::move(edges)});
  }
  return std::move(results);
}

}  // namespace serrate
