// Which domains follow from which, and so which one can serve as the rows that blocks divide.
#pragma once

#include <map>
#include <vector>

#include "evaluate/blocks/row_graph.hpp"

namespace serrate::detail {

class RowDomains {
 public:
  /// Notes how the domain `key` follows from others.
  void declare(Index key, Extent extent);
  /// The same for whatever a node that a block computes tells of domains.
  void declare_from(const NodePtr& node);

  /// The domain from which `key` follows in the end.
  [[nodiscard]] Index origin_of(Index key) const;

  /// The domains that follow from `rows`.
  [[nodiscard]] std::map<Index, RowDomain> following(Index rows) const;

 private:
  /// In the order in which they were declared.
  std::vector<std::pair<Index, Extent>> extents_;
  std::map<Index, Index> parents_;
};

}  // namespace serrate::detail
