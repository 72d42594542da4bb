// The kernels under test, apart from Catch2, which the device compiler should not have to read.
#pragma once

#include <functional>

#include "serrate/async_value.hpp"
#include "serrate/histogram.hpp"

namespace serrate::testing {

/// The device that this program's Kokkos was built for.
Device kokkos_device();
int with_kokkos(const std::function<int()>& action);

// Of records with `met` and `muons`, which have `pt` and `charge`.
Array signed_pt_over_met(const Array& events);
/// Records of `pt` and `place`, or missing.
Array hardest_muon(const Array& events);

// Of lists of int64.
Array item_at(const Array& lists, Index index, CallSite where = Here::current());
/// Searches with no regard for the end of the list.
Array place_of_first_positive(const Array& lists);
/// A record of `first`, `last` and `total` of the lists' first items, which does not commute.
AsyncValue<> summarize_firsts(const Array& lists);

/// For each list, records of `gap` and `first` for its pairs of items that rise, of which `first`
/// is missing if it is 0.
Array rising_pairs(const Array& lists);
/// As many copies of each list's first item as that item says, and one more for `fickle` the second
/// time that the kernel runs, which needs the device of this program's Kokkos. It waits.
Array repeat_firsts(const Array& lists, Index fickle = -1);

// Of lists of reals.
Histogram histogram_of_items(const Array& lists, const Bins& bins);
/// The first item of each list is the value, and each of the others a weight for it.
Histogram histogram_of_weights(const Array& lists, const Bins& bins);

/// Of lists of lists of reals that may be missing.
Array sum_present(const Array& nested);
Array double_unchecked(const Array& maybe_reals);
AsyncValue<double> sum_of_squares(const Array& reals);

/// Looks each int64 up in a view of this program's Kokkos that a kernel of its own has filled with
/// squares, and waits.
Array squares_from_view(const Array& numbers);

}  // namespace serrate::testing
