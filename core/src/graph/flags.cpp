#include "graph/flags.hpp"

#include "graph/primitives.hpp"

namespace serrate::detail {

Column count_true(const Column& flags, const Segments& segments) {
  if (segments.is_uniform()) return fold(abi::Fold::sum, cast(flags, DType::int64), segments);
  // Counting bits needs no loop over a list, and a mask of the same flags shares the work.
  return Selection(fill(flags, segments.total())).of(segments).counts();
}

Column all_true(const Column& flags) {
  if (flags.constant() == 1) return truth(true);
  return equal(element(count_true(opposite(flags), Segments::uniform(1, flags.size())), 0), 0);
}

}  // namespace serrate::detail
