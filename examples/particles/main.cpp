// A Kokkos particle code whose neighbour lists serrate analyses in every step, where they lie.
//
//   particles [SIDE [STEPS [ROOM]]]     SIDE * SIDE discs, with ROOM for neighbours of each
#include <array>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "serrate/kernel.hpp"
#include "serrate/kokkos.hpp"
#include "serrate/serrate.hpp"
#include "simulation.hpp"

namespace particles {

using serrate::Array;
using serrate::Index;
namespace kernel = serrate::kernel;
namespace kokkos = serrate::kokkos;

constexpr double first_shell = 1.3;

struct Bond {
  double dx, dy;
};
SERRATE_RECORD(Bond, dx, dy);

/// The angles, in degrees, between any two bonds of a disc: a loop of our own over each list.
Array bond_angles(const Array& bonds) {
  const auto fill = KOKKOS_LAMBDA(const kernel::List<Bond>& list, kernel::Filler& angles) {
    for (Index i = 0; i < list.size(); ++i) {
      for (Index j = 0; j < i; ++j) {
        const Bond a = list[i];
        const Bond b = list[j];
        const double sine = fabs(a.dx * b.dy - a.dy * b.dx);
        angles.fill(atan2(sine, a.dx * b.dx + a.dy * b.dy) * (180 / M_PI));
      }
    }
  };
  return kernel::histogram<kernel::List<Bond>>(bonds, {19, -5, 185}, fill).counts;
}

/// What serrate has found so far. It all stays on the device.
struct Findings {
  /// For each disc, the neighbours in its first shell at the last step.
  Array crowding;
  /// These are summed over the steps.
  Array contacts, distances, angles;

  [[nodiscard]] std::vector<Array> all() const { return {crowding, contacts, distances, angles}; }
};

/// Starts the analysis of one step, after the work of `space` that builds its lists. Does not wait.
Findings analyse(const Space& space, const Neighbours& lists, const Findings* earlier) {
  const Array near = kokkos::from_views(space, lists.offsets, {{"dx", lists.dx}, {"dy", lists.dy}});
  const Array distance = sqrt(near["dx"] * near["dx"] + near["dy"] * near["dy"]);
  const Array bonds = near[distance < first_shell];
  Findings found{num(bonds), sum(distance < 1), histogram(distance, {16, 0.5, reach}).counts,
                 bond_angles(bonds)};
  if (earlier != nullptr) {
    found.contacts = found.contacts + earlier->contacts;
    found.distances = found.distances + earlier->distances;
    found.angles = found.angles + earlier->angles;
  }
  evaluate(found.all());
  return found;
}

void print(const char* title, const Array& counts) {
  std::printf("%s:", title);
  for (const Index count : serrate::to_vector<Index>(counts))
    std::printf(" %lld", static_cast<long long>(count));
  std::printf("\n");
}

int simulate(int side, int steps, int room) {
  const Space space;
  const Discs discs(space, side);
  // With two sets of lists, the next step is already queued when the host waits for an analysis.
  const std::array lists{Neighbours(discs.count(), Index{room} * discs.count()),
                         Neighbours(discs.count(), Index{room} * discs.count())};
  Counts crowding = Kokkos::View<Index*>("crowding", discs.count());
  std::optional<Findings> found;

  for (int step = 0; step < steps; ++step) {
    const Neighbours& current = lists[step % 2];
    discs.find(space, current);
    if (found) {
      // The last step's lists may now be overwritten, and its result steers this step.
      kokkos::order_after(space, found->all());
      crowding = kokkos::to_view<Index>(space, found->crowding);
    }
    found = analyse(space, current, found ? &*found : nullptr);
    discs.move(space, current, crowding);
  }

  const auto [contacts, felt, bonds] =
      materialize(serrate::AsyncValue<Index>(found->contacts),
                  serrate::AsyncValue<Index>(sum(kokkos::from_view(space, discs.contacts()))),
                  serrate::AsyncValue<double>(mean(found->crowding)));
  std::printf("%d discs, %d steps on %s\n", discs.count(), steps,
              to_string(kokkos::device_of(space)).c_str());
  std::printf("contacts: %lld in the lists, %lld felt by the discs\n",
              static_cast<long long>(contacts), static_cast<long long>(felt));
  std::printf("bonds of a disc at the end: %.4f\n", bonds);
  print("distances from 0.5 to 2.5", found->distances);
  print("bond angles from 0 to 180", found->angles);
  return contacts == felt ? 0 : 1;
}

}  // namespace particles

int main(int count, char** arguments) try {
  const auto number = [&](int place, int least, int most, int usual) {
    const int given = count > place ? std::stoi(arguments[place]) : usual;
    if (given < least || given > most) {
      throw std::out_of_range(std::to_string(given) + " is not between " + std::to_string(least) +
                              " and " + std::to_string(most));
    }
    return given;
  };
  const int side = number(1, 5, 10'000, 32);
  const int steps = number(2, 1, 1'000'000'000, 100);
  const int room = number(3, 0, 1000, 32);
  // Without its GPU this throws, and Kokkos would abort.
  static_cast<void>(serrate::current_stream(serrate::Device(serrate::kernel::device_kind)));
  const Kokkos::ScopeGuard kokkos(count, arguments);
  return particles::simulate(side, steps, room);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nusage: particles [SIDE [STEPS [ROOM]]]\n", error.what());
  return 1;
}
