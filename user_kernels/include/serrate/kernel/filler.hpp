// How a user's kernel fills a histogram.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <type_traits>

#include "serrate/kernel/cells.hpp"
#include "serrate/kernel/views.hpp"

namespace serrate::kernel {

namespace internal {

/// A small number that differs between the threads that run at one time.
inline Index number_of_thread() {
  static std::atomic<Index> threads = 0;
  thread_local const Index own = threads++;
  return own;
}

/// A histogram while it is filled. It has several copies, so that threads seldom meet in a cell.
template <class Cell>
class Tally {
 public:
  /// Takes the cells from the session's scratch, and does not clear them.
  Tally(seam::Session& session, const double* edges, Index bins) : edges_(edges), bins_(bins) {
    constexpr Index line_words = 16;
    constexpr Index most_words = Index{1} << 19;
    constexpr Index most_copies = 64;
    constexpr Index least_rows = 64;
    stride_ = (bins * Cell::words + line_words - 1) / line_words * line_words;
    const Index copies = std::min({most_copies, most_words / stride_, session.rows / least_rows});
    copies_ = static_cast<Index>(std::bit_floor(static_cast<Word>(std::max<Index>(copies, 1))));
    first_ = static_cast<Word*>(session.scratch(static_cast<std::size_t>(words()) * sizeof(Word)));
  }

  [[nodiscard]] Word* first() const { return first_; }
  [[nodiscard]] Index words() const { return copies_ * stride_; }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION typename Cell::Total total(Index bin) const {
    return Cell::total(first_ + bin * Cell::words, stride_, copies_);
  }

  /// One thread's copy.
  class Copy {
   public:
    KOKKOS_FORCEINLINE_FUNCTION Copy(const Tally& tally, [[maybe_unused]] Index row)
        : edges_(tally.edges_),
          bins_(tally.bins_),
          low_(edges_[0]),
          high_(edges_[bins_]),
          scale_(static_cast<double>(bins_) / (high_ - low_)) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
      const Index thread = row;
#else
      const Index thread = number_of_thread();
#endif
      cells_ = tally.first_ + (thread & (tally.copies_ - 1)) * tally.stride_;
    }

    /// Null for a value outside the bins, or NaN.
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word* cell_of(double value) const {
      if (!(value >= low_ && value <= high_)) return nullptr;
      // Among equal bins this guess is right but for rounding, which the edges overrule.
      const double guess = (value - low_) * scale_;
      Index bin = guess < static_cast<double>(bins_) ? static_cast<Index>(guess) : bins_ - 1;
      if (value < edges_[bin] || value >= edges_[bin + 1]) {
        bin = 0;
        for (Index end = bins_; end - bin > 1;) {
          const Index middle = bin + (end - bin) / 2;
          (edges_[middle] <= value ? bin : end) = middle;
        }
      }
      return cells_ + bin * Cell::words;
    }

   private:
    const double* edges_;
    Index bins_;
    double low_;
    double high_;
    double scale_;
    Word* cells_;
  };

 private:
  const double* edges_;
  Index bins_;
  Index stride_;
  Index copies_;
  Word* first_;
};

}  // namespace internal

/// What a kernel fills for `histogram`, any number of times for one row. NaN and values outside the
/// bins are left out.
class Filler {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Filler(const internal::Tally<internal::Count>& tally, Index row)
      : copy_(tally, row) {}

  KOKKOS_FORCEINLINE_FUNCTION void fill(double value) const {
    if (internal::Word* cell = copy_.cell_of(value)) internal::Count::add(cell);
  }

 private:
  internal::Tally<internal::Count>::Copy copy_;
};

/// The same, with a weight for each entry.
class WeightedFiller {
 public:
  KOKKOS_FORCEINLINE_FUNCTION WeightedFiller(const internal::Tally<internal::ExactSum>& tally,
                                             Index row)
      : copy_(tally, row) {}

  KOKKOS_FORCEINLINE_FUNCTION void fill(double value, double weight) const {
    if (internal::Word* cell = copy_.cell_of(value)) internal::ExactSum::add(cell, weight);
  }

 private:
  internal::Tally<internal::ExactSum>::Copy copy_;
};

namespace internal {

struct ClearWord {
  Word* words;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index word) const { words[word] = 0; }
};

template <class Row, class Cell, class Function>
struct FillRow {
  Columns<Row> rows;
  Tally<Cell> tally;
  Fault* fault;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index row) const {
    std::conditional_t<std::is_same_v<Cell, Count>, Filler, WeightedFiller> filler(tally, row);
    function(rows.read(row, {fault, row}), filler);
  }
};

template <class Cell>
struct TotalBin {
  Tally<Cell> tally;
  typename Cell::Total* totals;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index bin) const { totals[bin] = tally.total(bin); }
};

}  // namespace internal
}  // namespace serrate::kernel
