#include "evaluate/user_kernel.hpp"

#include <utility>

#include "device/counters.hpp"
#include "graph/primitives.hpp"
#include "serrate/kernel_seam.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

using kernel::seam::Fault;
using kernel::seam::Session;

class WorkerSession final : public Session {
 public:
  WorkerSession(Evaluator& evaluator, const Node& node) : evaluator_(&evaluator), node_(&node) {}

  void* scratch(std::size_t bytes) override {
    return scratch_
        .emplace_back(evaluator_->launcher().allocate(DType::uint8, static_cast<Index>(bytes)))
        .data();
  }
  void loop(Index items, std::function<void(Index, Index)> body) override {
    evaluator_->launch(*node_, abi::HostLoop{items, std::move(body)});
  }
  void launched(Index items) override {
    ++counters().launches;
    if (evaluator_->journal)
      evaluator_->journal->add(*node_, text("loop of ", counted(items, "item")));
  }

 private:
  Evaluator* evaluator_;
  const Node* node_;
  std::vector<Buffer> scratch_;
};

Index resolve_input(Evaluator& evaluator, const Node& node, std::size_t number) {
  return evaluator.resolve(size_from(Column(node.inputs[number])));
}

}  // namespace

Buffer run_user_kernel(Evaluator& evaluator, const Node& node) {
  const auto& kernel = *static_cast<const UserKernel*>(node.payload.get());
  const std::vector<Column> columns(node.inputs.begin() + 1 + static_cast<Index>(kernel.outputs),
                                    node.inputs.end());
  evaluator.materialize(columns);
  std::vector<const void*> inputs;
  for (const Column& column : columns) inputs.push_back(evaluator.buffer(column).data());

  Buffer block = evaluator.allocate(node);
  std::vector<void*> outputs;
  for (std::size_t i = 1; i <= kernel.outputs; ++i)
    outputs.push_back(block.at(resolve_input(evaluator, node, i)));
  {
    constexpr Index fault_words = sizeof(Fault) / sizeof(Index);
    const BuildScope scope(node.origin, evaluator.launcher().stream_id());
    evaluator.write(fill(INT64_MAX, fault_words), {}, {block.memory, DType::int64, fault_words});
  }

  WorkerSession session(evaluator, node);
  session.rows = resolve_input(evaluator, node, 0);
  session.inputs = inputs;
  session.outputs = outputs;
  session.fault = block.data<Fault>();
  kernel.run(session);
  return block;
}

}  // namespace serrate::detail
