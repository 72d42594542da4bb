// The rules that every node must keep, whichever operation has made it.
#pragma once

#include "graph/node.hpp"

namespace serrate::detail {

/// Only the worker of the node's stream may call this.
/// @throws std::logic_error, naming the rule, if a pending node breaks one.
void verify(const Node& node);

}  // namespace serrate::detail
