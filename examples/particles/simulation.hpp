// Soft discs in a periodic square: a plain Kokkos code, which knows nothing of serrate.
// A step allocates nothing and never fences.
#pragma once

#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdint>

namespace particles {

using Space = Kokkos::DefaultExecutionSpace;
using Each = Kokkos::RangePolicy<Space>;
using Reals = Kokkos::View<double*>;
using Counts = Kokkos::View<const std::int64_t*>;

/// Lengths are in diameters of a disc.
constexpr double spacing = 1.05;
constexpr double reach = 2.5;

/// The discs within `reach` of each disc, as compressed rows. Only the device knows how many there
/// are, so the Views have room to spare.
struct Neighbours {
  Neighbours(int discs, std::int64_t room)
      : offsets("offsets", discs + 1), dx("dx", room), dy("dy", room) {}

  Kokkos::View<std::int64_t*> offsets;
  Reals dx, dy;
};

class Discs {
 public:
  /// A square lattice of `side` by `side`, with velocities that are spread evenly.
  Discs(const Space& space, int side)
      : count_(side * side),
        box_(side * spacing),
        x_("x", count_),
        y_("y", count_),
        vx_("vx", count_),
        vy_("vy", count_),
        contacts_("contacts", count_) {
    place(space, side);
  }

  [[nodiscard]] int count() const { return count_; }

  /// Counts, scans and fills. A real code would search cells, and not all pairs.
  void find(const Space& space, const Neighbours& lists) const {
    const Discs discs = *this;
    Kokkos::parallel_for(
        "particles::count", Each(space, 0, count_), KOKKOS_LAMBDA(int i) {
          std::int64_t found = 0;
          discs.for_each_near(i, [&](double, double) { ++found; });
          lists.offsets(i + 1) = found;
        });
    Kokkos::parallel_scan(
        "particles::scan", Each(space, 0, count_),
        KOKKOS_LAMBDA(int i, std::int64_t& total, bool is_final) {
          total += lists.offsets(i + 1);
          if (is_final) lists.offsets(i + 1) = total;
        });
    const auto room = static_cast<std::int64_t>(lists.dx.size());
    Kokkos::parallel_for(
        "particles::fill", Each(space, 0, count_), KOKKOS_LAMBDA(int i) {
          std::int64_t next = lists.offsets(i);
          discs.for_each_near(i, [&](double dx, double dy) {
            if (next >= room) return;
            lists.dx(next) = dx;
            lists.dy(next++) = dy;
          });
        });
  }

  /// Discs that overlap repel each other, and `crowding` gives each disc its friction.
  void move(const Space& space, const Neighbours& lists, const Counts& crowding) const {
    constexpr double stiffness = 200;
    constexpr double friction = 0.1;
    constexpr double step = 0.01;
    const Discs discs = *this;
    const auto room = static_cast<std::int64_t>(lists.dx.size());
    Kokkos::parallel_for(
        "particles::move", Each(space, 0, count_), KOKKOS_LAMBDA(int i) {
          const double drag = friction * static_cast<double>(crowding(i));
          double ax = -drag * discs.vx_(i);
          double ay = -drag * discs.vy_(i);
          for (std::int64_t k = lists.offsets(i); k < lists.offsets(i + 1) && k < room; ++k) {
            const double distance = sqrt(lists.dx(k) * lists.dx(k) + lists.dy(k) * lists.dy(k));
            if (distance >= 1) continue;
            ++discs.contacts_(i);
            ax -= stiffness * (1 - distance) * lists.dx(k) / distance;
            ay -= stiffness * (1 - distance) * lists.dy(k) / distance;
          }
          discs.x_(i) += step * (discs.vx_(i) += step * ax);
          discs.y_(i) += step * (discs.vy_(i) += step * ay);
        });
  }

  /// How many overlaps each disc has felt, over all steps.
  [[nodiscard]] Counts contacts() const { return contacts_; }

  // nvcc wants a function that holds a lambda to be public.
  void place(const Space& space, int side) const {
    const Discs discs = *this;
    Kokkos::parallel_for(
        "particles::place", Each(space, 0, count_), KOKKOS_LAMBDA(int i) {
          const int row = i / side;
          discs.x_(i) = spacing * (i % side);
          discs.y_(i) = spacing * row;
          discs.vx_(i) = 2 * sin(1.0 * i * i);
          discs.vy_(i) = 2 * cos(3.0 * i * i);
        });
  }

 private:
  /// Calls `visit(dx, dy)` for the nearest image of each disc within reach of disc `i`.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION void for_each_near(int i, const Visit& visit) const {
    for (int j = 0; j < count_; ++j) {
      const double dx = nearest_image(x_(j) - x_(i));
      const double dy = nearest_image(y_(j) - y_(i));
      if (j != i && dx * dx + dy * dy < reach * reach) visit(dx, dy);
    }
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double nearest_image(double gap) const {
    return gap - box_ * rint(gap / box_);
  }

  int count_;
  double box_;
  Reals x_, y_, vx_, vy_;
  Kokkos::View<std::int64_t*> contacts_;
};

}  // namespace particles
