// Query 6 of the ADL benchmark, as one loop over each event's jets.
#include "trijet.hpp"

#include <cmath>

#include "serrate/kernel.hpp"

namespace physics {

using serrate::kernel::List;
using serrate::kernel::Maybe;

constexpr float top_mass = 172.5F;

struct Jet {
  float pt, eta, phi, mass, btag;
};
SERRATE_RECORD(Jet, pt, eta, phi, mass, btag);

struct Event {
  List<physics::Jet> Jet;
};
SERRATE_RECORD(Event, Jet);

struct Trijet {
  float pt, btag;
};
SERRATE_RECORD(Trijet, pt, btag);

struct Momentum {
  float x, y, z, e;

  KOKKOS_INLINE_FUNCTION static Momentum of(const Jet& jet) {
    const float z = jet.pt * sinhf(jet.eta);
    return {jet.pt * cosf(jet.phi), jet.pt * sinf(jet.phi), z,
            sqrtf(jet.pt * jet.pt + z * z + jet.mass * jet.mass)};
  }
  KOKKOS_INLINE_FUNCTION Momentum operator+(Momentum other) const {
    return {x + other.x, y + other.y, z + other.z, e + other.e};
  }
  KOKKOS_INLINE_FUNCTION float mass() const {
    return sqrtf(fmaxf((e - z) * (e + z) - (x * x + y * y), 0));
  }
};

KOKKOS_INLINE_FUNCTION Maybe<Trijet> best_trijet(const List<Jet>& jets) {
  const auto count = static_cast<int>(jets.size());
  if (count < 3) return {};
  // Nearly every event's momenta fit here, and are then computed only once.
  constexpr int held = 32;
  Momentum first_few[held];
  for (int i = 0; i < count && i < held; ++i) first_few[i] = Momentum::of(jets[i]);
  const auto momentum = [&](int i) { return i < held ? first_few[i] : Momentum::of(jets[i]); };

  float nearest = INFINITY;
  Trijet best{};
  for (int a = 0; a < count; ++a) {
    for (int b = a + 1; b < count; ++b) {
      const Momentum pair = momentum(a) + momentum(b);
      for (int c = b + 1; c < count; ++c) {
        const Momentum total = pair + momentum(c);
        const float distance = fabsf(total.mass() - top_mass);
        if (distance >= nearest) continue;
        nearest = distance;
        best = {sqrtf(total.x * total.x + total.y * total.y),
                fmaxf(jets[a].btag, fmaxf(jets[b].btag, jets[c].btag))};
      }
    }
  }
  return best;
}

}  // namespace physics

using physics::Event;

serrate::Array best_trijets(const serrate::Array& events) {
  return serrate::kernel::map<Event>(
      events, KOKKOS_LAMBDA(const Event& event) { return physics::best_trijet(event.Jet); });
}

serrate::Array careless_leading_pt(const serrate::Array& events) {
  return serrate::kernel::map<Event>(
      events, KOKKOS_LAMBDA(const Event& event) { return event.Jet[0].pt; });
}

KokkosScope::KokkosScope() { Kokkos::initialize(); }

KokkosScope::~KokkosScope() { Kokkos::finalize(); }

serrate::Device KokkosScope::device() { return serrate::Device(serrate::kernel::device_kind); }
