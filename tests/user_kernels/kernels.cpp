#include "kernels.hpp"

#include "serrate/kernel.hpp"

namespace serrate::testing {

using kernel::List;
using kernel::Maybe;

struct Muon {
  int charge;
  double pt;
};
SERRATE_RECORD(Muon, pt, charge);

struct Event {
  List<Muon> muons;
  double met;
};
SERRATE_RECORD(Event, met, muons);

struct Hardest {
  float pt;
  Index place;
};
SERRATE_RECORD(Hardest, pt, place);

struct Summary {
  Maybe<Index> first, last;
  Index total;
};
SERRATE_RECORD(Summary, first, last, total);

struct Rise {
  int gap;
  Maybe<Index> first;
};
SERRATE_RECORD(Rise, gap, first);

Device kokkos_device() { return Device(kernel::device_kind); }

int with_kokkos(const std::function<int()>& action) {
  Kokkos::initialize();
  const int status = action();
  Kokkos::finalize();
  return status;
}

Array signed_pt_over_met(const Array& events) {
  return kernel::map<Event>(
      events, KOKKOS_LAMBDA(const Event& event) {
        double total = 0;
        for (const Muon muon : event.muons) total += muon.charge * muon.pt;
        return total / event.met;
      });
}

Array hardest_muon(const Array& events) {
  return kernel::map<Event>(
      events, KOKKOS_LAMBDA(const Event& event) {
        Maybe<Hardest> best;
        for (Index i = 0; i < event.muons.size(); ++i) {
          if (!best || event.muons[i].pt > best->pt)
            best = Hardest{static_cast<float>(event.muons[i].pt), i};
        }
        return best;
      });
}

Array item_at(const Array& lists, Index index, CallSite where) {
  return kernel::map<List<Index>>(
      lists, KOKKOS_LAMBDA(const List<Index>& list) { return list[index]; }, where);
}

Array place_of_first_positive(const Array& lists) {
  return kernel::map<List<Index>>(
      lists, KOKKOS_LAMBDA(const List<Index>& list) {
        Index place = 0;
        while (list[place] <= 0) ++place;
        return place;
      });
}

AsyncValue<> summarize_firsts(const Array& lists) {
  const auto of = KOKKOS_LAMBDA(const List<Index>& list) {
    return Summary{list[0], list[0], list[0]};
  };
  const auto join = KOKKOS_LAMBDA(const Summary& a, const Summary& b) {
    return Summary{a.first ? a.first : b.first, b.last ? b.last : a.last, a.total + b.total};
  };
  return kernel::map_reduce<List<Index>>(lists, of, Summary{}, join);
}

Array rising_pairs(const Array& lists) {
  return kernel::map_lists<List<Index>, Rise>(
      lists, KOKKOS_LAMBDA(const List<Index>& list, kernel::Output<Rise>& rises) {
        for (Index i = 0; i < list.size(); ++i) {
          const Maybe<Index> first = list[i] != 0 ? Maybe<Index>(list[i]) : Maybe<Index>();
          for (Index j = i + 1; j < list.size(); ++j) {
            if (list[j] > list[i]) rises.push({static_cast<int>(list[j] - list[i]), first});
          }
        }
      });
}

Array repeat_firsts(const Array& lists, Index fickle) {
  const Kokkos::View<int> runs("runs");
  Kokkos::fence();
  Array result = kernel::map_lists<List<Index>, Index>(
      lists, KOKKOS_LAMBDA(const List<Index>& list, kernel::Output<Index>& copies) {
        while (copies.size() < list[0]) copies.push(list[0]);
        if (list[0] == fickle && runs()++ > 0) copies.push(0);
      });
  evaluate(result).then([](const AsyncResult& /*ended*/) {}).wait();
  return result;
}

Histogram histogram_of_items(const Array& lists, const Bins& bins) {
  return kernel::histogram<List<double>>(
      lists, bins, KOKKOS_LAMBDA(const List<double>& list, kernel::Filler& filler) {
        for (const double item : list) filler.fill(item);
      });
}

Histogram histogram_of_weights(const Array& lists, const Bins& bins) {
  return kernel::histogram<List<double>>(
      lists, bins, KOKKOS_LAMBDA(const List<double>& list, kernel::WeightedFiller& filler) {
        const double value = list[0];
        for (Index i = 1; i < list.size(); ++i) filler.fill(value, list[i]);
      });
}

Array sum_present(const Array& nested) {
  using Row = List<List<Maybe<double>>>;
  return kernel::map<Row>(
      nested, KOKKOS_LAMBDA(const Row& row) {
        double total = 0;
        for (const auto list : row) {
          for (const auto value : list) total += value.value_or(0);
        }
        return total;
      });
}

Array double_unchecked(const Array& maybe_reals) {
  return kernel::map<Maybe<double>>(
      maybe_reals, KOKKOS_LAMBDA(const Maybe<double>& x) { return 2 * *x; });
}

AsyncValue<double> sum_of_squares(const Array& reals) {
  return kernel::map_reduce<double>(
      reals, KOKKOS_LAMBDA(double x) { return x * x; }, 0.0,
      KOKKOS_LAMBDA(double a, double b) { return a + b; });
}

Array squares_from_view(const Array& numbers) {
  const Kokkos::View<Index*> squares("squares", 100);
  Kokkos::parallel_for("fill", 100, KOKKOS_LAMBDA(Index i) { squares(i) = i * i; });
  Kokkos::fence();
  Array found =
      kernel::map<Index>(numbers, KOKKOS_LAMBDA(Index number) { return squares(number); });
  evaluate(found).wait();
  return found;
}

}  // namespace serrate::testing
