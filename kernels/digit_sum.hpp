// A sum of doubles that has the same bits in whatever order, and in whatever parts, its terms come.
//
// The binary places of all doubles are divided into fixed digits of 28 bits. A sum holds one
// integer total for the highest digit that any term reaches, and for the two below it, with no
// carries between them. So each term counts to at least 57 bits below the largest term's first.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

/// All zeros is the empty sum. The totals cannot overflow with fewer than 2^35 terms.
class alignas(16) DigitSum {
 public:
  /// Makes the term's highest digit one of the three. With `shared`, other threads may do the same
  /// at once, but none may `add` until all have finished.
  template <bool shared>
  SERRATE_INLINE void admit(double term) {
    const Term parts(term);
    if (parts.shift(top_) < most_shift) return;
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
    const int shift = term.shift(top);
    const int left = larger(shift, 0);
    const std::uint64_t kept = term.mantissa >> smaller(left - shift, 63);
    const std::uint64_t low = kept << left;
    const std::uint64_t parts[digits] = {low & digit_mask, low >> digit_bits & digit_mask,
                                         kept >> (2 * digit_bits - left)};
    // The slots of the three digits, at two bits each.
    const unsigned slots = 0b01'00'10'01'00U >> 2 * (top & 3);
    SERRATE_UNROLL
    for (int k = 0; k < digits; ++k) {
      if (!shared || parts[k] != 0)
        increase<shared>(slots >> 2 * k & 3,
                         (static_cast<Index>(parts[k]) ^ term.sign) - term.sign);
    }
  }

  /// For a cell that only counts.
  template <bool shared>
  SERRATE_INLINE void increment() {
    increase<shared>(0, 1);
  }
  SERRATE_INLINE Index count() const { return static_cast<Index>(totals_[0]); }

  SERRATE_INLINE void merge(DigitSum other) {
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
    const double magnitude =
        std::ldexp(static_cast<double>(parts.high) * 0x1p56 + static_cast<double>(parts.low),
                   digit_bits * (top() - 4) - 1074);
    return is_negative ? -magnitude : magnitude;
  }

 private:
  static constexpr int digits = 3;
  static constexpr int digit_bits = 28;
  static constexpr Index digit_mask = (Index{1} << digit_bits) - 1;
  /// With this shift, a mantissa would reach past the highest digit.
  static constexpr int most_shift = digits * digit_bits - 52;
  static constexpr unsigned rises = 1;
  static constexpr unsigned falls = 2;

  /// `mantissa * 2^(exponent - 1075)`, negated if `sign` is -1 and not 0.
  struct Term {
    static constexpr int not_finite = 2047;
    static constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52U;

    SERRATE_INLINE explicit Term(double value) {
      const auto bits = bit_cast<std::uint64_t>(value);
      const auto biased = static_cast<int>(bits >> 52U & 2047U);
      sign = bits >> 63U != 0 ? -1 : 0;
      exponent = larger(biased, 1);
      mantissa = (bits & (leading_bit - 1)) | (biased != 0 ? leading_bit : 0);
    }

    SERRATE_INLINE bool is_nan() const { return mantissa != leading_bit; }
    /// How far the mantissa lies above the lowest of the three digits, given a sum's `top_`. Digit
    /// 2 starts at the lowest place that a double has.
    SERRATE_INLINE int shift(int top) const { return exponent - 1 - digit_bits * ((top >> 2) - 4); }

    Index sign;
    int exponent;
    std::uint64_t mantissa;
  };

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
      if (to - slot_of(to + digits - slot) > from) totals_[slot] = 0;
    }
  }

  template <bool shared>
  SERRATE_INLINE void increase(int slot, Index amount) {
    if constexpr (shared) {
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
  AtomicIndex totals_[digits] = {};
};

static_assert(sizeof(DigitSum) == abi::tally_cell_bytes);

/// The two halves of adding weights to their bins' cells; see `DigitSum::admit`.
enum class Weighing : std::uint8_t { admit = 1, add = 2, both = 3 };

/// Adds `weights[i]` to `cells[bins[i]]`, wherever that bin is below `limit`. The whole team must
/// call this, and the cells are complete after a barrier.
template <class Team, class Bin>
SERRATE_INLINE void weigh(const Team& team, DigitSum* cells, Index limit, const Bin* bins,
                          const double* weights, int items, Weighing halves = Weighing::both) {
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
    if (halves != Weighing::add)
      each([](DigitSum& cell, double weight) { cell.admit<true>(weight); });
    team.barrier();
    if (halves != Weighing::admit)
      each([](DigitSum& cell, double weight) { cell.add<true>(weight); });
  }
}

/// Adds up `parts` consecutive tables of `bins` cells. The first `weighted` bins give a `double`,
/// and the others their count as an `Index`.
struct MergeCells {
  static constexpr bool is_light = true;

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
