// Index spaces, and what a column's place in them says of its dependence on other rows.
//
// Cutting rows into blocks restarts every numbering in each block. A node's *drift* tells how its
// values answer to that: 0 for a plain value, a domain's key for a position in that domain, and
// for a sum, difference or multiple of positions the same combination of their keys. A node is
// *row-local* if its rule gives the same result in any block's numbering, and reads only its own
// row.
#pragma once

#include <cstdint>
#include <span>

#include "graph/size.hpp"

namespace serrate::detail {

struct NodeSpec;

/// What a column has one value for: the rows, the items of some lists, a selection, a product or a
/// concatenation. The whole array, for a single value, has the key 0.
struct Domain {
  /// See `Size::key`.
  Index key = 0;
  /// Whether the column has one more value, for the end, as offsets do.
  bool is_closed = false;

  bool operator==(const Domain&) const = default;
};

struct Locality {
  /// Of a size, the domain that it measures.
  Domain domain{};
  Index drift = 0;
  bool is_row_local = false;
};

/// The facts about a new node, from its spec and the facts about its inputs.
Locality derive_locality(const NodeSpec& spec, std::span<const NodePtr> inputs, std::uint64_t id);

}  // namespace serrate::detail
