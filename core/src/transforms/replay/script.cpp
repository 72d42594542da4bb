#include "transforms/replay/script.hpp"

#include <utility>

#include "array/operation.hpp"
#include "layout/columns.hpp"

namespace serrate::detail {

/// The nodes of one replay.
class Script::Values {
 public:
  Values(const Script& script, std::vector<Column> parts, std::uint64_t stream,
         std::uint64_t sequence)
      : script_(&script), values_(std::move(parts)) {
    values_.reserve(values_.size() + script.steps_.size());
    std::vector<NodePtr> inputs;
    for (const Step& step : script.steps_) {
      const BuildScope scope({step.origin.name, step.origin.site, sequence}, stream);
      values_.push_back(make(step, inputs));
    }
  }

  /// What a column of the capture has become.
  Column operator()(const Column& captured) const {
    return at(script_->source_of(captured.node()));
  }
  Size operator()(const Size& captured) const {
    return captured.is_known() ? captured : size_from((*this)(Column(captured)));
  }

 private:
  [[nodiscard]] Column at(const Source& source) const {
    return source.number == none ? Column(source.fixed) : values_[source.number];
  }

  /// `inputs` is room to work in.
  [[nodiscard]] Column make(const Step& step, std::vector<NodePtr>& inputs) const {
    NodeSpec spec = step.spec;
    if (step.size.number != none) spec.size = size_from(at(step.size));
    if (step.start.number != none) spec.start = size_from(at(step.start));
    inputs.clear();
    for (const Source& input : step.inputs) inputs.push_back(at(input).node());
    if (spec.kind != Node::Kind::size) return Column(make_unique_node(spec, inputs, step.payload));

    // A size that follows from the arguments' sizes is known to the caller, as it would be without
    // a plan.
    const std::optional<Index> first = Column(inputs.front()).constant();
    const std::optional<Index> last = Column(inputs.back()).constant();
    const bool is_arithmetic = spec.primitive == Primitive::none;
    if (!first || !last || !(is_arithmetic || spec.primitive == Primitive::read))
      return Column(make_node(spec, inputs));
    return is_arithmetic ? compute_size(spec.op, *first, *last) : *first;
  }

  const Script* script_;
  std::vector<Column> values_;
};

/// Lets a captured explanation, which asks about the capture's columns, look at a replay's data.
class Script::ReplayProbe final : public Probe {
 public:
  ReplayProbe(Probe& probe, Values values) : probe_(&probe), values_(std::move(values)) {}

  [[nodiscard]] Index position() const override { return probe_->position(); }
  Index operator()(const Column& column) override { return (*probe_)(values_(column)); }

 private:
  Probe* probe_;
  Values values_;
};

Script::Script(Capture& capture, std::span<const Column> parts, std::span<const Layout> results)
    : checks_(capture.checks()),
      results_(results.begin(), results.end()),
      constants_(capture.constants()) {
  for (const Column& part : parts) numbers_.emplace(part.node()->id, numbers_.size());
  for (const Recording::Entry& entry : capture.entries()) {
    const Node& node = *entry.node;
    if (!capture.varies(node) || !numbers_.emplace(node.id, numbers_.size()).second) continue;
    Step& step = steps_.emplace_back(Step{static_cast<const NodeSpec&>(node),
                                          node.origin,
                                          source_of(node.size.node()),
                                          source_of(node.start.node()),
                                          {},
                                          entry.payload});
    for (const NodePtr& input : capture.inputs_of(entry)) step.inputs.push_back(source_of(input));
  }
}

Script::Source Script::source_of(const NodePtr& node) const {
  const auto found = node ? numbers_.find(node->id) : numbers_.end();
  return found != numbers_.end() ? Source{found->second} : Source{none, node};
}

std::vector<Layout> Script::replay(const std::vector<Column>& parts) const {
  const Operation& operation = Operation::current();
  const std::uint64_t stream = operation.stream().id();
  const std::uint64_t sequence = operation.origin().sequence;
  const Values values(*this, parts, stream, sequence);
  const auto shared_parts =
      checks_.empty() ? nullptr : std::make_shared<const std::vector<Column>>(parts);
  for (const Check& check : checks_) {
    // The nodes are built again after a failure, since holding them would hold their memory.
    const auto explain = [script = shared_from_this(), shared_parts, &check, stream,
                          sequence](Probe& at) {
      ReplayProbe probe(at, Values(*script, *shared_parts, stream, sequence));
      return check.explain(probe);
    };
    require(Check{values(check.fault), explain, check.context, sequence});
  }
  std::vector<Layout> results;
  for (const Layout& result : results_) {
    results.push_back(replace_parts(
        result, [&](const Column& column, std::size_t) { return values(column); },
        [&](const Size& size) { return values(size); }));
  }
  return results;
}

}  // namespace serrate::detail
