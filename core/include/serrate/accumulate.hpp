// An analysis over all the chunks of many files.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "serrate/chunks.hpp"
#include "serrate/hist.hpp"
#include "serrate/histogram.hpp"

namespace serrate {

/// How the results of two chunks or processes become one, number by number.
enum class Combine : std::uint8_t {
  sum,  ///< In `int64`, `uint64` or `float64`.
  min,
  max,
  same,       ///< They must be equal, as a histogram's edges are.
  histogram,  ///< They come from `Hist::to_array`, and are added as histograms.
};

/// One result of an analysis: a single value or a rectangular array of numbers, whose shape is the
/// same for all chunks.
struct Partial {
  Array value;
  Combine how = Combine::sum;

  /// A histogram's edges must be the same, and anything else is summed.
  Partial(Array result)
      : value(std::move(result)), how(is_edges(value) ? Combine::same : Combine::sum) {}
  Partial(Array result, Combine rule) : value(std::move(result)), how(rule) {}
  /// `Hist::from_array` makes a histogram of the total.
  Partial(const Hist& histogram) : value(histogram.to_array()), how(Combine::histogram) {}
};

using Analysis = std::function<std::vector<Partial>(const Array& chunk)>;

/// Calls `analysis` on each chunk, and combines its results on the device. Without any rows, it is
/// called once on an empty chunk. Row groups of Parquet files are joined, also across files, or
/// split, into chunks of up to 2^22 rows or 256 MiB of the columns that `analysis` uses.
///
///     const auto spectrum = [](const Array& events) -> std::vector<Partial> {
///       return {histogram(events["pt"], {100, 0.0, 200.0}).counts, {max(events["pt"]),
///       Combine::max}};
///     };
///     std::vector<Array> totals = accumulate(spectrum, "data/*.parquet", {.device = "cuda"});
///
/// @throws Error the first that a chunk meets, without reading the remaining ones; TypeError for a
/// result that cannot be combined, and ValueError if its shape changes.
[[nodiscard]] std::vector<Array> accumulate(const Analysis& analysis, const Files& files,
                                            const ChunkOptions& options = {},
                                            CallSite where = Here::current());

/// An analysis that loads its own data: the piece of that number, or without a number no rows.
using PieceAnalysis = std::function<std::vector<Partial>(std::optional<Index> piece)>;

/// As `accumulate`, for data in a format that another library reads.
[[nodiscard]] std::vector<Array> accumulate_pieces(const PieceAnalysis& analysis, Index pieces,
                                                   CallSite where = Here::current());

}  // namespace serrate
