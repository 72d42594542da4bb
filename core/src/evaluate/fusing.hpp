// The pass "fuse": steps that run inside a neighbour's kernel, and are never stored.
#pragma once

#include <optional>

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

/// Whether a map of `items` had better find a pending primitive's positions in its own tiles. If
/// so, this evaluates what they are found from.
bool may_guide(Evaluator& evaluator, const NodePtr& node, Index items);

/// The launch of a program that was compiled with such a guide.
abi::GuidedMap guided_map(Evaluator& evaluator, const Node& guide, const abi::Program& program);

/// Whether a node is a mean whose sums nothing else needs, so that their fold can divide them.
bool is_lone_mean(Evaluator& evaluator, const Node& node);

/// The values of a node, if it is a softmax that one pass can compute. This may wait for the
/// device.
Buffer try_softmax(Evaluator& evaluator, const Node& node);

/// The same for the first items of sorted lists, or for their positions.
Buffer try_leading(Evaluator& evaluator, const Node& node);

/// The float32 column that `reals` only widens, or else nothing.
Column narrow_source(const Column& reals);

/// What a histogram can find its `bins` from by itself, if they are even ones of stored values.
abi::EvenBins even_bins_of(Evaluator& evaluator, const Column& bins);

}  // namespace serrate::detail
