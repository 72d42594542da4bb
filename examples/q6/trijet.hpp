#pragma once

#include "serrate/array.hpp"

/// Keeps this program's Kokkos running while it lasts.
class KokkosScope {
 public:
  KokkosScope();
  KokkosScope(const KokkosScope&) = delete;
  KokkosScope& operator=(const KokkosScope&) = delete;
  ~KokkosScope();

  /// The device that this Kokkos was built for.
  static serrate::Device device();
};

/// For each event, the `pt` and the largest `btag` of the three jets whose mass is nearest the top
/// quark's; missing if it has fewer than three.
serrate::Array best_trijets(const serrate::Array& events);

/// The pt of each event's first jet. It forgets that an event may have none.
serrate::Array careless_leading_pt(const serrate::Array& events);
