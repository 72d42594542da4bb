#include "interchange/arrow_views.hpp"

#include "array/operation.hpp"

namespace serrate::detail {
namespace {

template <class T>
FormBuffer made_of(std::vector<T> values, const ArrowNode& node) {
  const auto held = std::make_shared<std::vector<T>>(std::move(values));
  return {"of views of " + node.subject(), std::as_bytes(std::span(*held)), dtype_of<T>, held};
}

/// Calls `visit(i, is_valid)` for each item; a view that is null may hold anything.
template <class Visit>
void for_each_view(const ArrowNode& node, const Visit& visit) {
  if (Operation::current().stream().device() != Device()) {
    fail(ErrorKind::not_implemented,
         text(node.subject(), " has a view type, which serrate supports only on the CPU"));
  }
  const FormBuffer valid = node.has_nulls() ? node.bitmap() : FormBuffer();
  for (Index i = node.offset(); i < node.end(); ++i) visit(i, valid.bytes.empty() || valid.bit(i));
}

}  // namespace

std::pair<FormBuffer, FormBuffer> unpack_string_views(const ArrowNode& node) {
  // A view is four int32: the length, then the text if it fits, or else its prefix, the number of
  // its buffer and its start. The last buffer has the sizes of those between.
  constexpr Index most_inline = 12;
  const FormBuffer views = node.buffer(1, "views", DType::int32, 4 * node.end());
  const Index sources = std::max<Index>(node.buffer_count() - 3, 0);
  const FormBuffer sizes = node.buffer(2 + sources, "sizes", DType::int64, sources);
  std::vector<Index> offsets(node.offset() + 1);
  std::vector<std::uint8_t> characters;
  for_each_view(node, [&](Index i, bool is_valid) {
    const Index size = is_valid ? views[4 * i] : 0;
    std::span<const std::byte> rest = views.bytes.subspan(16 * i + 4, most_inline);
    if (size > most_inline) {
      const Index source = views[4 * i + 2];
      const Index start = views[4 * i + 3];
      if (source < 0 || source >= sources || start < 0 || start > sizes[source])
        node.refuse(text("view ", i, " points outside its buffers"));
      rest =
          node.buffer(2 + source, "characters", DType::uint8, sizes[source]).bytes.subspan(start);
    }
    if (size < 0 || size > std::ssize(rest)) node.refuse(text("view ", i, " has the size ", size));
    const auto* first = reinterpret_cast<const std::uint8_t*>(rest.data());
    characters.insert(characters.end(), first, first + size);
    offsets.push_back(std::ssize(characters));
  });
  return {made_of(std::move(offsets), node), made_of(std::move(characters), node)};
}

std::pair<FormBuffer, FormBuffer> unpack_list_views(const ArrowNode& node, DType index_type) {
  const FormBuffer starts = node.buffer(1, "offsets", index_type, node.end());
  const FormBuffer sizes = node.buffer(2, "sizes", index_type, node.end());
  std::vector<Index> stops(node.offset());
  for_each_view(node, [&](Index i, bool is_valid) {
    if (__builtin_add_overflow(starts[i], is_valid ? sizes[i] : 0, &stops.emplace_back()))
      node.refuse(text("view ", i, " has the size ", sizes[i]));
  });
  return {starts, made_of(std::move(stops), node)};
}

}  // namespace serrate::detail
