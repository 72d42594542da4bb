// One plain descriptor per primitive. Every address is in the queue's device memory.
#pragma once

#include <cstdint>
#include <functional>
#include <variant>

#include "serrate/abi/program.hpp"

namespace serrate::abi {

/// Consecutive lists that cover `items` items: by `lists + 1` offsets, or else all of one width.
struct Segments {
  const Index* offsets;
  Index width;
  Index lists;
  Index items;

  constexpr Index start(Index list) const {
    return offsets != nullptr ? offsets[list] : list * width;
  }
};

/// An array of positions, which takes four bytes each when they are known to fit.
struct Positions {
  void* address;
  bool narrow;

  constexpr Index operator[](Index i) const {
    return narrow ? static_cast<const std::int32_t*>(address)[i]
                  : static_cast<const Index*>(address)[i];
  }
  constexpr void set(Index i, Index position) const {
    if (narrow) {
      static_cast<std::int32_t*>(address)[i] = static_cast<std::int32_t>(position);
    } else {
      static_cast<Index*>(address)[i] = position;
    }
  }
};

/// Runs a program of stores and checks at every position.
struct Map {
  static constexpr const char* name = "map";
  Index items;
  Program program;
};

/// Writes the `items + 1` running totals, from 0, of the int64 that the program stages.
struct Scan {
  static constexpr const char* name = "scan";
  Index items;
  Index* totals;
  Program program;
};

/// Packs the booleans that the program stages into `items / 64 + 1` words, padded with zeros.
struct Pack {
  static constexpr const char* name = "pack";
  Index items;
  std::uint64_t* words;
  Program program;
};

/// Writes the positions of the set bits among `items`. `totals` counts those before each word.
struct Select {
  static constexpr const char* name = "select";
  Index items;
  const std::uint64_t* words;
  const Index* totals;
  Positions positions;
};

/// Writes the number of each item's list.
struct Expand {
  static constexpr const char* name = "expand";
  Segments segments;
  Positions parents;
};

/// A `Map` of a plain program, whose `Op::guide` gives what a `Select` or an `Expand` would have
/// written. Those positions fit an int32, and are not written anywhere.
struct GuidedMap {
  static constexpr const char* name = "guided map";
  Index items;
  std::variant<Select, Expand> guide;
  Program program;
};

/// Folds each list of `values`, or if that is null of what the program stages. A result has the
/// type `lane`, which is not `u64`; for argmin and argmax it is an `Index`, -1 for an empty list.
struct Reduce {
  static constexpr const char* name = "reduce";
  Segments segments;
  Fold fold;
  Lane lane;
  const void* values;
  void* results;
  Program program;
  /// If not null, the program of this `f64` sum does no more than widen these.
  const float* narrow_values = nullptr;
  /// Whether each `f64` sum is divided by the length of its list.
  bool averages = false;
  /// If not null, there is one list, and its result is written to this pinned memory too.
  void* echo = nullptr;
};

/// Writes, for each item, the fold of its list up to and including it. The lists are
/// `segments`; or `starts` marks the first item of each, and `segments` is one list. `fold` is not
/// argmin or argmax, `lane` is not `u64`, and `results` may be `values`.
struct Accumulate {
  static constexpr const char* name = "accumulate";
  Segments segments;
  Fold fold;
  Lane lane;
  const bool* starts;
  const void* values;
  void* results;
};

/// Writes `exp(value - peak)` over its list's sum of those, where the peak is the list's largest
/// value if that is finite, and otherwise 0. `lane` is of reals. If any list is too long for one
/// thread, this sets `has_failed`, and the results have no meaning.
struct Softmax {
  static constexpr const char* name = "softmax";
  Segments segments;
  Lane lane;
  const void* values;
  void* results;
  Index* has_failed;
};

/// Finds the items that a `Sort` would put first in each list, as many as the list has between the
/// offsets `starts`. It writes their keys to `chosen`, or if that is null their `positions`. If it
/// `descends`, the order is that of the keys' negatives, or of integers' complements. It fails as a
/// `Softmax` does.
struct Leading {
  static constexpr const char* name = "leading";
  Segments segments;
  Lane lane;
  bool descends;
  const void* keys;
  const Index* starts;
  void* chosen;
  Positions positions;
  Index* has_failed;
};

/// Puts each list's keys in stable ascending order, with NaN first. It writes the keys themselves
/// to `sorted`, or their positions to `order`, or both; the other is null. No list is longer than
/// `longest`, and `lane` is not `u64`.
struct Sort {
  static constexpr const char* name = "sort";
  Segments segments;
  Index longest;
  Lane lane;
  const void* keys;
  void* sorted;
  Positions order;
};

/// A `Sort` of one list.
struct RadixSort {
  static constexpr const char* name = "radix sort";
  Index items;
  Lane lane;
  const void* keys;
  void* sorted;
  Positions order;
};

/// Sets `result[i]` to `source[order[i]]`, for items of four bytes or of eight. It takes runs of
/// `run_items` results at a time, and `turns` lists the numbers of all the runs in the best order.
struct Permute {
  static constexpr const char* name = "permute";
  static constexpr Index run_items = 128;
  Index items;
  bool is_wide;
  const void* source;
  Positions order;
  Positions turns;
  void* result;
};

/// Gives each distinct key a slot of `table`, and writes each item's slot. The keys are of 64 bits,
/// or with `offsets` they are strings of so many `bytes` in all. `table` and `load` start as zeros.
/// A slot that is taken holds one more than the number of an item with its key, and `load` counts
/// such slots. If it ends above half the table, the slots have no meaning.
struct Distinct {
  static constexpr const char* name = "distinct";
  Index items;
  const void* keys;
  const Index* offsets;
  Index bytes;
  int table_bits;
  std::int32_t* table;
  std::int32_t* slots;
  Index* load;
};

/// Reals, and one more threshold than there are bins. The bin of a value is one less than the
/// number of thresholds that are at most the value. Each is within a small part of a bin of even
/// spacing.
struct EvenBins {
  Lane lane = Lane::f32;
  const void* values = nullptr;
  const void* thresholds = nullptr;
};

/// Adds one, or the item's weight, to the bin whose int64 number the program stages, if there is
/// such a bin. Without weights `totals` is of `Index`, and starts as zeros. With weights it is of
/// `double`, and no sum depends on the order of the items.
struct Histogram {
  static constexpr const char* name = "histogram";
  Index items;
  Index bins;
  /// `double`, or `float` if they are narrow.
  const void* weights;
  bool are_weights_narrow;
  void* totals;
  /// If this has values, it gives the bins in place of the program.
  EvenBins even;
  Program program;
};

/// What one bin of a weighted histogram takes while it is filled.
inline constexpr Index tally_cell_bytes = 32;

/// Copies several regions in one launch.
struct Collect {
  static constexpr const char* name = "collect";
  static constexpr int max_pieces = 128;
  struct Piece {
    const void* from;
    void* to;
    Index bytes;
  };

  int count;
  Piece pieces[max_pieces];
};

/// Independent jobs that share a launch, as a table. Their work is counted in steps, which lets a
/// team find its job.
template <class Job>
struct Batch {
  struct Entry {
    Index first_step;
    Job job;
  };

  const Entry* entries = nullptr;
  int count = 0;
  Index steps = 0;
  /// The items that the jobs read, all told.
  Index items = 0;
};

/// A step is an item.
struct MapBatch : Batch<Map> {
  static constexpr const char* name = "maps";
  /// The most that any of the programs uses.
  int slots = 0;
};

/// A `Reduce` of values that are in memory.
struct StoredReduce {
  Segments segments;
  Fold fold;
  Lane lane;
  const void* values;
  void* results;
};

/// A step is an item or a list. Each result has the bits that a `Reduce` gives.
struct ReduceBatch : Batch<StoredReduce> {
  static constexpr const char* name = "reduces";
  bool has_offsets = false;
};

/// Adds up the rows of each of several consecutive matrices of `f32` or `f64`.
struct ColumnSums {
  Index rows;
  Index columns;
  Lane lane;
  const void* values;
  void* results;
};

/// A step is a result.
struct ColumnSumsBatch : Batch<ColumnSums> {
  static constexpr const char* name = "column sums";
};

/// Calls a function of the host's on ranges that together cover the items. Only for a queue that
/// has no native stream.
struct HostLoop {
  static constexpr const char* name = "loop";
  Index items;
  std::function<void(Index first, Index last)> body;
};

struct Assembly;
struct BlockOperand;
struct BlockPiece;
struct BlockStatus;
struct BlockStep;

/// Takes each block of `block_rows` rows through the steps; see blocks.hpp.
struct Blocks {
  static constexpr const char* name = "blocks";
  /// In the longest whole column.
  Index items;
  Index rows;
  Index block_rows;
  int teams;

  const BlockStep* steps;
  int step_count;
  const Instruction* instructions;
  const BlockOperand* operands;
  int slots;
  /// Domain 0 is the rows. The first `divided_domains` have whole columns.
  int domains;
  int divided_domains;
  int buffers;

  BlockStatus* status;
  /// One for each team.
  void* arenas;
  Index arena_bytes;
  /// The bins of all the tallies: a cell for each bin and team, and then a total for each bin. The
  /// totals of the first `weighted_bins` are `double`, and the others `Index`.
  Index bins;
  Index weighted_bins;
  void* cells;
  void* tallies;
  /// Each block leaves a piece of each of `appended` columns in the staging memory.
  int appended;
  BlockPiece* pieces;
  void* staging;
  Index staging_bytes;
};

/// Copies the blocks' pieces to their places.
struct Assemble {
  static constexpr const char* name = "assemble";
  Index items;
  Index count;
  const Assembly* pieces;
};

using AnyJob = std::variant<Map, Scan, Pack, Select, Expand, GuidedMap, Reduce, Accumulate, Softmax,
                            Leading, Sort, RadixSort, Permute, Distinct, Histogram, Collect,
                            MapBatch, ReduceBatch, ColumnSumsBatch, HostLoop, Blocks, Assemble>;

/// A class, so that headers can name it without this one.
struct Launch : AnyJob {
  using AnyJob::AnyJob;
};

inline const char* name_of(const Launch& launch) {
  return std::visit([](const auto& job) { return job.name; }, launch);
}

}  // namespace serrate::abi
