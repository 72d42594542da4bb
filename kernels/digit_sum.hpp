// A sum of doubles that has the same bits in whatever order, and in whatever parts, its terms come.
//
// The binary places of all doubles are divided into fixed digits of 28 bits. A sum holds one
// integer total for the highest digit that any term reaches, and for the two below it, with no
// carries between them. So each term counts to at least 57 bits below the largest term's first.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/real_terms.hpp"
#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

/// A total in two words, since NVIDIA's scratch has no atomic addition of 64 bits.
struct SplitTotal {
  std::uint32_t low;
  std::uint32_t high;

  /// `amount` is below 2^31 in magnitude.
  SERRATE_INLINE void add_atomically(std::int32_t amount) {
    const auto bits = static_cast<std::uint32_t>(amount);
    const bool carries = Kokkos::atomic_fetch_add(&low, bits) > ~bits;
    if (carries != (amount < 0)) Kokkos::atomic_fetch_add(&high, carries ? 1U : ~0U);
  }
};

/// All zeros is the empty sum. The totals cannot overflow with fewer than 2^35 terms. With
/// `SplitTotal` a sum can only be filled, and is then made `whole`.
template <class Total>
class alignas(std::is_integral_v<Total> ? 16 : 4) BasicDigitSum {
 public:
  /// Makes the term's highest digit one of the three. With `shared`, other threads may do the same
  /// at once, but none may `add` until all have finished.
  template <bool shared>
  SERRATE_INLINE void admit(double term) {
    const Term parts(term);
    if (shift_of(parts, top_) < most_shift) return;
    const int digit = (parts.exponent + 51) / digit_bits + 2;
    if constexpr (shared) {
      clear_digits(Kokkos::atomic_fetch_max(&top_, with_slot(digit)) >> 2, digit);
    } else {
      clear_digits(top(), digit);
      top_ = with_slot(digit);
    }
  }

  /// Adds a term that has been admitted.
  template <bool shared>
  SERRATE_INLINE void add(double value) {
    const Term term(value);
    if (term.exponent == Term::not_finite) {
      const unsigned kind = term.is_nan() ? rises | falls : term.sign < 0 ? falls : rises;
      Kokkos::atomic_fetch_or(&infinities_, kind);
      return;
    }
    // Another thread's atomic may have passed by this one's cache.
    const int top = shared ? *static_cast<const volatile int*>(&top_) : top_;
    const int shift = shift_of(term, top);
    const int left = larger(shift, 0);
    const std::uint64_t kept = term.mantissa >> smaller(left - shift, 63);
    const std::uint64_t low = kept << left;
    const std::int32_t parts[digits] = {static_cast<std::int32_t>(low & digit_mask),
                                        static_cast<std::int32_t>(low >> digit_bits & digit_mask),
                                        static_cast<std::int32_t>(kept >> (2 * digit_bits - left))};
    // The slots of the three digits, at two bits each.
    const unsigned slots = 0b01'00'10'01'00U >> 2 * (top & 3);
    SERRATE_UNROLL
    for (int k = 0; k < digits; ++k) {
      if (!shared || parts[k] != 0)
        increase<shared>(slots >> 2 * k & 3, (parts[k] ^ term.sign) - term.sign);
    }
  }

  /// Whether the three digits reach down to a place, counted from the lowest that a double has.
  SERRATE_INLINE bool reaches(int place) const { return place >= digit_bits * (top() - 4); }

  /// For a cell that only counts.
  template <bool shared>
  SERRATE_INLINE void increment() {
    increase<shared>(0, 1);
  }
  SERRATE_INLINE Index count() const { return static_cast<Index>(totals_[0]); }

  SERRATE_INLINE BasicDigitSum<AtomicIndex> whole() const {
    BasicDigitSum<AtomicIndex> sum;
    sum.top_ = top_;
    sum.infinities_ = infinities_;
    SERRATE_UNROLL
    for (int slot = 0; slot < digits; ++slot)
      sum.totals_[slot] = AtomicIndex{totals_[slot].high} << 32U | totals_[slot].low;
    return sum;
  }

  SERRATE_INLINE void merge(BasicDigitSum other) {
    const int digit = larger(top(), other.top());
    clear_digits(top(), digit);
    other.clear_digits(other.top(), digit);
    top_ = larger(top_, other.top_);
    infinities_ |= other.infinities_;
    SERRATE_UNROLL
    for (int slot = 0; slot < digits; ++slot) totals_[slot] += other.totals_[slot];
  }

  SERRATE_INLINE double value() const {
    using Limits = std::numeric_limits<double>;
    if (infinities_ == (rises | falls)) return Limits::quiet_NaN();
    if (infinities_ != 0) return infinities_ == rises ? Limits::infinity() : -Limits::infinity();
    // The two parts of a magnitude have one sign, so that adding them cancels nothing.
    const bool is_negative = carried(1).high < 0;
    const Parts parts = carried(is_negative ? -1 : 1);
    const double magnitude = rounded(Unsigned128{static_cast<std::uint64_t>(parts.high)} << 56U |
                                         static_cast<std::uint64_t>(parts.low),
                                     digit_bits * (top() - 4));
    return is_negative ? -magnitude : magnitude;
  }

 private:
  template <class>
  friend class BasicDigitSum;

  static constexpr int digits = 3;
  static constexpr int digit_bits = 28;
  static constexpr Index digit_mask = (Index{1} << digit_bits) - 1;
  /// With this shift, a mantissa would reach past the highest digit.
  static constexpr int most_shift = digits * digit_bits - 52;
  static constexpr unsigned rises = 1;
  static constexpr unsigned falls = 2;

  /// How far a mantissa lies above the lowest of the three digits, given a sum's `top_`. Digit 2
  /// starts at the lowest place that a double has.
  SERRATE_INLINE static int shift_of(const Term& term, int top) {
    return term.exponent - 1 - digit_bits * ((top >> 2) - 4);
  }

  /// `high * 2^56 + low`, where `low` is not negative and below 2^56.
  struct Parts {
    Index high;
    Index low;
  };

  /// A digit keeps its slot while the top rises, so no total has to move.
  SERRATE_INLINE static int slot_of(int digit) {
    return static_cast<int>(static_cast<unsigned>(digit) % digits);
  }

  SERRATE_INLINE static int with_slot(int top) { return top << 2 | slot_of(top + 1); }
  SERRATE_INLINE int top() const { return top_ >> 2; }

  /// Clears the slots that the digits above `from`, up to `to`, take over.
  SERRATE_INLINE void clear_digits(int from, int to) {
    SERRATE_UNROLL
    for (int slot = 0; slot < digits; ++slot) {
      if (to - slot_of(to + digits - slot) > from) totals_[slot] = Total{};
    }
  }

  template <bool shared>
  SERRATE_INLINE void increase(int slot, std::int32_t amount) {
    if constexpr (!std::is_integral_v<Total>) {
      totals_[slot].add_atomically(amount);
    } else if constexpr (shared) {
      Kokkos::atomic_fetch_add(totals_ + slot, static_cast<AtomicIndex>(amount));
    } else {
      totals_[slot] += static_cast<AtomicIndex>(amount);
    }
  }

  SERRATE_INLINE Parts carried(Index sign) const {
    const auto total = [&](int k) {
      return sign * static_cast<Index>(totals_[slot_of(top() + 1 + k)]);
    };
    const Index middle = total(1) + (total(0) >> digit_bits);
    return {total(2) + (middle >> digit_bits),
            (middle & digit_mask) << digit_bits | (total(0) & digit_mask)};
  }

  /// The highest digit, and in two more bits the slot of the lowest.
  int top_ = 0;
  unsigned infinities_ = 0;
  Total totals_[digits] = {};
};

using DigitSum = BasicDigitSum<AtomicIndex>;
using ScratchDigitSum = BasicDigitSum<SplitTotal>;

static_assert(sizeof(DigitSum) == abi::tally_cell_bytes);

/// Adds `weights[i]` to `cells[bins[i]]`, wherever that bin is below `limit`. The whole team must
/// call this, and the cells are complete after a barrier.
template <class Team, class Bin>
SERRATE_INLINE void weigh(const Team& team, DigitSum* cells, Index limit, const Bin* bins,
                          const double* weights, int items) {
  const auto each = [&](const auto& function) {
    share(team, items, [&](int i) {
      const auto bin = static_cast<std::uint64_t>(static_cast<Index>(bins[i]));
      if (bin < static_cast<std::uint64_t>(limit) && weights[i] != 0)
        function(cells[bin], weights[i]);
    });
  };
  if constexpr (Team::size == 1) {
    each([](DigitSum& cell, double weight) {
      cell.admit<false>(weight);
      cell.add<false>(weight);
    });
  } else {
    each([](DigitSum& cell, double weight) { cell.admit<true>(weight); });
    team.barrier();
    each([](DigitSum& cell, double weight) { cell.add<true>(weight); });
  }
}

/// Adds up `parts` consecutive tables of `bins` cells. The first `weighted` bins give a `double`,
/// and the others their count as an `Index`.
struct MergeCells {
  static constexpr Load load = Load::light;

  const DigitSum* cells;
  Index parts;
  Index bins;
  Index weighted;
  void* results;

  /// A thread for each bin.
  SERRATE_INLINE void operator()(Index bin) const { finish(bin, merged(bin, 0, 1)); }

  /// A team for each bin.
  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index bin) const {
    auto* sums = team.scratch().template take<DigitSum>(Team::size);
    sums[team.rank()] = merged(bin, team.rank(), Team::size);
    for (int half = Team::size / 2; half > 0; half /= 2) {
      team.barrier();
      if (team.rank() < half) sums[team.rank()].merge(sums[team.rank() + half]);
    }
    if (team.rank() == 0) finish(bin, sums[0]);
  }

  template <class Launcher>
  void run(const Launcher& launcher, const char* label) const {
    using Team = typename Launcher::Team;
    if (bins == 0) return;
    if constexpr (Team::size > 1) {
      if (parts > Team::size / 4)
        return launcher.tiles(label, bins, Carver::bytes<DigitSum>(Team::size), *this);
    }
    launcher.items(label, bins, *this);
  }

 private:
  SERRATE_INLINE DigitSum merged(Index bin, Index first, Index step) const {
    DigitSum sum;
    SERRATE_UNROLL_4
    for (Index part = first; part < parts; part += step) sum.merge(cells[part * bins + bin]);
    return sum;
  }

  SERRATE_INLINE void finish(Index bin, const DigitSum& sum) const {
    static_cast<Index*>(results)[bin] = bin < weighted ? bit_cast<Index>(sum.value()) : sum.count();
  }
};

}  // namespace serrate::kernels
