// Your own kernels: one Kokkos lambda over the rows of an array. This header is optional, and
// needs Kokkos; SerrateKernels.cmake builds code that includes it.
//
//   struct Muon { float pt; };
//   SERRATE_RECORD(Muon, pt);
//   struct Event { serrate::kernel::List<Muon> muons; };
//   SERRATE_RECORD(Event, muons);
//
//   const Array leading = serrate::kernel::map<Event>(
//       events, KOKKOS_LAMBDA(const Event& event) { return event.muons[0].pt; });
#pragma once

#include <type_traits>

#include "serrate/async_value.hpp"
#include "serrate/kernel/filler.hpp"
#include "serrate/kernel/output.hpp"
#include "serrate/kernel/runner.hpp"
#include "serrate/kernel/views.hpp"

namespace serrate::kernel {

namespace internal {

template <class Row, class Result, class Function>
struct MapRow {
  Columns<Row> rows;
  Columns<Result> results;
  Fault* fault;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index row) const {
    results.write(row, function(rows.read(row, {fault, row})));
  }
};

template <class Row, class Function>
struct MappedRows {
  Columns<Row> rows;
  Fault* fault;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION auto operator[](Index row) const {
    return function(rows.read(row, {fault, row}));
  }
};

/// Combines each run of `each` terms, into `partials` or, if there is only one run, into `result`.
template <class Terms, class Result, class Combine>
struct FoldRun {
  Terms terms;
  Index count;
  Index each;
  Result identity;
  Combine combine;
  Result* partials;
  Columns<Result> result;
  const Fault* fault;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index run) const {
    // A fault has left some partial results unwritten.
    if (std::is_pointer_v<Terms> && fault->words[0] != INT64_MAX) return;
    Result total = identity;
    for (Index i = run * each; i < count && i < (run + 1) * each; ++i)
      total = combine(total, terms[i]);
    if (partials != nullptr) {
      partials[run] = total;
    } else {
      result.write(0, total);
    }
  }
};

}  // namespace internal

/// Calls `function(row)` for each item of `array`, seen as a `Row`, and gives the results as an
/// array on the same device. The kernel is started in the order of the current stream. Does not
/// wait.
///
/// A `Row` is a number, a `List`, a `Maybe`, or a struct of those that has SERRATE_RECORD. A result
/// is the same, but has no `List`.
/// @throws TypeError, FieldNotFoundError at once if the items are no `Row`s, and DeviceError if
/// this program's Kokkos cannot use their device. IndexError at a read, for a bad index in the
/// kernel.
template <class Row, class Function>
[[nodiscard]] Array map(const Array& array, const Function& function,
                        CallSite where = Here::current()) {
  using namespace internal;
  using Result = std::decay_t<std::invoke_result_t<const Function&, const Row&>>;
  constexpr const char* name = "kernel::map";
  const auto run = [function,
                    runner = Runner(name, array.device(), where)](seam::Session& session) {
    runner.loop(session, session.rows, 1,
                MapRow<Row, Result, Function>{columns_at<Row>(session.inputs),
                                              columns_at<Result>(session.outputs), session.fault,
                                              function});
  };
  return seam::start(array, {name, Columns<Row>::type(), Columns<Result>::type(), false}, held(run),
                     where);
}

/// Calls `function(row, output)` for each item of `array`, as for `map`, and gives a list for each:
/// the `Item`s that the call has pushed to its `Output<Item>&`. An `Item` has no `List`.
///
/// The function runs twice for each row, to count and then to fill, and must do the same each time.
/// @throws ValueError at a read if it does not, and whatever `map` throws.
template <class Row, class Item, class Function>
[[nodiscard]] Array map_lists(const Array& array, const Function& function,
                              CallSite where = Here::current()) {
  using namespace internal;
  constexpr const char* name = "kernel::map_lists";
  const auto run = [function, runner = Runner(name, array.device(), where)](seam::Session& session,
                                                                            const Index* offsets) {
    const bool counts = offsets == nullptr;
    runner.loop(
        session, session.rows, 1,
        ListRow<Row, Item, Function>{columns_at<Row>(session.inputs),
                                     counts ? Columns<Item>() : columns_at<Item>(session.outputs),
                                     counts ? static_cast<Index*>(session.outputs[0]) : nullptr,
                                     offsets, session.fault, function});
  };
  return seam::start_lists(array, {name, Columns<Row>::type(), Columns<Item>::type(), false},
                           held(run), where);
}

/// Calls `function(row, filler)` for each item of `array`, as for `map`, and gives the histogram of
/// all that it fills. A `Filler&` gives int64 counts. A `WeightedFiller&` gives float64 sums, which
/// are exact but for one rounding. The bins are those of `serrate::histogram` for float64 numbers.
/// @throws ValueError at once unless the bins have a range or edges, and whatever `map` throws.
template <class Row, class Function>
[[nodiscard]] Histogram histogram(const Array& array, const Bins& bins, const Function& function,
                                  CallSite where = Here::current()) {
  using namespace internal;
  using Cell = std::conditional_t<std::is_invocable_v<const Function&, const Row&, Filler&>, Count,
                                  ExactSum>;
  using Total = typename Cell::Total;
  constexpr const char* name = "kernel::histogram";
  const auto run = [function, count = bins.count, runner = Runner(name, array.device(), where)](
                       seam::Session& session, const double* edges) {
    const Tally<Cell> tally(session, edges, count);
    runner.loop(session, tally.words(), 0, ClearWord{tally.first()});
    runner.loop(session, session.rows, 1,
                FillRow<Row, Cell, Function>{columns_at<Row>(session.inputs), tally, session.fault,
                                             function});
    runner.loop(session, count, 0, TotalBin<Cell>{tally, static_cast<Total*>(session.outputs[0])});
  };
  return seam::start_histogram(array, {name, Columns<Row>::type(), Columns<Total>::type(), false},
                               bins, held(run), where);
}

/// Combines `function(row)` over all the items of `array`, as for `map`. `combine(a, b)` must be
/// associative, with `identity` as its neutral value, and need not commute: `a` is of earlier rows.
/// The order is fixed, so a device repeats its bits. A struct gives a record.
template <class Row, class Function, class Result, class Combine>
[[nodiscard]] auto map_reduce(const Array& array, const Function& function, const Result& identity,
                              const Combine& combine, CallSite where = Here::current()) {
  using namespace internal;
  static_assert(std::is_trivially_copyable_v<Result>, "partial results lie in the device's memory");
  constexpr const char* name = "kernel::map_reduce";
  const auto run = [function, identity, combine,
                    runner = Runner(name, array.device(), where)](seam::Session& session) {
    Index count = session.rows;
    // Gives the partial results, or null after the last pass.
    const auto pass = [&]<class Terms>(const Terms& terms, Index each) -> const Result* {
      const Index runs = count > each ? (count + each - 1) / each : 1;
      auto* partials =
          static_cast<Result*>(runs > 1 ? session.scratch(runs * sizeof(Result)) : nullptr);
      runner.loop(
          session, runs, each,
          FoldRun<Terms, Result, Combine>{terms, count, each, identity, combine, partials,
                                          columns_at<Result>(session.outputs), session.fault});
      count = runs;
      return partials;
    };
    const MappedRows<Row, Function> rows{columns_at<Row>(session.inputs), session.fault, function};
    const Result* partials = pass(rows, runner.is_on_gpu() ? 4 : 64);
    while (partials != nullptr) partials = pass(partials, 64);
  };
  const Array total = seam::start(
      array, {name, Columns<Row>::type(), Columns<Result>::type(), true}, held(run), where);
  return AsyncValue<std::conditional_t<Number<Result>, Result, Value>>(total, where);
}

}  // namespace serrate::kernel
