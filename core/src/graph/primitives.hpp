// The columns that need kernels of their own. Everything else is composed from these and from the
// expressions of column.hpp, which fuse into them.
#pragma once

#include <memory>
#include <span>

#include "graph/segments.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::detail {

struct Target;

/// Regular lists up to this length are folded by an expression, which fuses into its neighbours.
inline constexpr Index longest_unrolled = 8;

/// 0, then the running totals of int64 `counts`.
Column running_totals(const Column& counts);

/// Booleans as `size / 64 + 1` words.
Column pack_bits(const Column& flags);

/// The positions of the `count` set bits among `items`, given the running totals of the words.
Column set_positions(const Column& words, const Column& totals, const Size& items,
                     const Size& count);

/// The number of each item's list, for lists that have offsets.
Column expand(const Segments& segments);

/// One value for each list of int32, int64, float32 or float64 `values`. An empty list gives the
/// identity, and for a position -1.
Column fold(abi::Fold kind, const Column& values, const Segments& segments);

/// For the worker: the lists of a node that `fold` has made.
abi::Segments lists_of_fold(Evaluator& evaluator, const Node& node);

/// The sum of each column of each of several consecutive matrices of reals, which have rows.
Column column_sums(const Column& values, Index matrices, Index rows, Index columns);

/// For each item, the sum, product, minimum or maximum of its list up to and including it. The
/// dtypes are those of `fold`.
Column accumulate(abi::Fold kind, const Column& values, const Segments& segments);

/// Whether each item is the first of its list.
Column first_items(const Segments& segments);

/// The positions among all the items that put each list of `keys` in stable order, with NaN first.
/// The dtypes are those of `fold`.
Column sort_order(const Column& keys, const Segments& segments);

/// How often each number below `count` occurs among the int64 `bins`, or the sum of their float64
/// weights. Other numbers are left out.
Column tally(const Column& bins, const Size& count, const Column& weights = {});

/// `size` zeros, with `values` written at `positions`. No two positions inside it may be equal.
Column scatter(const Column& values, const Column& positions, const Size& size);

/// The same values in memory of their own.
Column duplicate(const Column& column);

/// Columns of one dtype, end to end.
Column concatenate(std::span<const Column> parts);

/// Column `number` of what another stream has been asked for; `model` is that stream's column.
Column imported(const Column& model, std::shared_ptr<const Target> source, std::size_t number);

}  // namespace serrate::detail
