#include "layout/text.hpp"

#include "graph/flags.hpp"
#include "graph/primitives.hpp"

namespace serrate::detail {
namespace {

const Column& bytes_of(const List& strings) { return strings.content.as<Leaf>()->values; }

}  // namespace

Column same_text(const Layout& a, const Layout& b, const Column& index) {
  const List& first = *a.as<List>();
  const List& second = *b.as<List>();
  const Segments& segments = first.segments;
  const Column opposites =
      gather(bytes_of(second), segments.positions_from(second.segments.start_of(index)));
  return equal(segments.counts(), second.segments.count_of(index)) &
         equal(count_true(differs(bytes_of(first), opposites), segments), 0);
}

Column text_keys(const Layout& strings) {
  const List& list = *strings.as<List>();
  return order_of_text(list.segments, bytes_of(list));
}

}  // namespace serrate::detail
