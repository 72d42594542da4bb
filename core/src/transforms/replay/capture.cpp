#include "transforms/replay/capture.hpp"

#include <algorithm>

namespace serrate::detail {

void Capture::start(std::span<const Column> parts) {
  for (const Column& part : parts) parts_.insert(part.node().get());
  constants_.clear();
}

bool Capture::is_known_to_vary(const NodePtr& node) const {
  const std::size_t number = node ? find(*node) : none;
  return number < varies_.size() && varies_[number];
}

bool Capture::varies(const Node& node) {
  const auto varying = [&](const NodePtr& input) { return is_known_to_vary(input); };
  while (varies_.size() < entries().size()) {
    const Entry& entry = entries()[varies_.size()];
    varies_.push_back(parts_.contains(entry.node.get()) || varying(entry.node->size.node()) ||
                      varying(entry.node->start.node()) ||
                      std::ranges::any_of(inputs_of(entry), varying));
  }
  const std::size_t number = find(node);
  return number != none && varies_[number];
}

bool Capture::is_spoiled() const {
  return std::ranges::any_of(
      entries(), [](const Entry& entry) { return entry.node->primitive == Primitive::hollow; });
}

const char* Capture::objection(const Column& column, Exit exit) {
  if (exit == Exit::gradient || !varies(*column.node())) return nullptr;
  return exit == Exit::transfer
             ? "a plan cannot move what depends on its arguments to another stream or device"
             : "a plan cannot read what depends on its arguments, since a replay would not read it "
               "again";
}

void Capture::note_operand(const ArrayPtr& array) {
  if (seen_.insert(array).second) constants_.push_back(array);
}

}  // namespace serrate::detail
