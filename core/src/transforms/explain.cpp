#include <utility>

#include "array/operation.hpp"
#include "evaluate/journal.hpp"
#include "serrate/plan.hpp"
#include "support/access.hpp"

namespace serrate {
namespace {

using namespace detail;

/// Has the current stream's worker take up a journal, or none, when its turn comes.
AsyncResult hand_over(std::shared_ptr<Journal> journal, Device device, CallSite where) {
  const Operation operation("explain", where, device);
  const Column marker(
      make_unique_node({.kind = Node::Kind::primitive, .primitive = Primitive::journal, .size = 1},
                       {}, std::make_shared<std::shared_ptr<Journal>>(std::move(journal))));
  return evaluate(operation.finish(as_array(make_leaf(marker))));
}

}  // namespace

std::string explain(std::span<const Array> arrays, CallSite where) {
  return explain(arrays, ExplainOptions(), where);
}

std::string explain(std::span<const Array> arrays, const ExplainOptions& options, CallSite where) {
  if (arrays.empty()) return {};
  const StreamScope scope(Access::wrap(Access::state(arrays[0])->stream));
  const Device device = Operation("explain", where, arrays).stream().device();
  const auto journal = std::make_shared<Journal>(options.graph);
  const AsyncResult opened = hand_over(journal, device, where);
  const AsyncResult work = evaluate(arrays);
  when_all({opened, work, hand_over(nullptr, device, where)}).wait(where);
  return journal->text();
}

}  // namespace serrate
