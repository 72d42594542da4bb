#include "graph/source.hpp"

#include <atomic>
#include <utility>

namespace serrate::detail {
namespace {

std::atomic<Index> sources = 0;

/// No recording holds the payload, which may be a whole chunk of a file.
NodePtr from_outside(const NodeSpec& spec, std::shared_ptr<const void> payload) {
  NodePtr node = make_unique_node(spec, {});
  node->payload = std::move(payload);
  if (is_sourced(spec))
    node->source = std::static_pointer_cast<Source>(std::const_pointer_cast<void>(node->payload));
  return node;
}

Column column_from(Primitive primitive, DType dtype, const Size& size, Index bits,
                   std::shared_ptr<const void> payload) {
  return Column(from_outside({.kind = Node::Kind::primitive,
                              .primitive = primitive,
                              .dtype = dtype,
                              .size = size,
                              .bits = bits},
                             std::move(payload)));
}

}  // namespace

Source::Source() { ++sources; }

Source::~Source() { --sources; }

bool Source::any_exist() { return sources > 0; }

Column sourced(std::shared_ptr<Source> source, Index part, DType dtype, const Size& size) {
  return column_from(Primitive::source, dtype, size, part, std::move(source));
}

Size sourced_size(std::shared_ptr<Source> source, Index part) {
  return Size(from_outside({.kind = Node::Kind::size,
                            .primitive = Primitive::source_size,
                            .uniform = true,
                            .size = 1,
                            .bits = part},
                           std::move(source)));
}

Source& source_of(const Node& node) {
  return *static_cast<Source*>(const_cast<void*>(node.payload.get()));
}

Column uploaded(const Buffer& buffer) {
  return column_from(Primitive::upload, buffer.dtype, buffer.size, 0,
                     std::make_shared<Buffer>(buffer));
}

Column imported(const Column& model, std::shared_ptr<const Handover> from, std::size_t number,
                const std::optional<Size>& size) {
  return column_from(Primitive::imported, model.dtype(), size.value_or(model.size()),
                     static_cast<Index>(number), std::move(from));
}

}  // namespace serrate::detail
