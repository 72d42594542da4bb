// Four ADL queries as an expert would write them without an array library: one function of an
// event, with nothing but its result in memory. A result of NaN drops the event.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#ifdef __CUDACC__
#define PER_EVENT __host__ __device__
#else
#define PER_EVENT
#endif

namespace serrate::bench {

struct Particle {
  float pt, eta, phi, mass;
};

struct Particles {
  const std::int64_t* offsets;
  const float *pt, *eta, *phi, *mass;
  const float* btag;
  const std::int32_t* charge;

  PER_EVENT Particle operator[](std::int64_t i) const { return {pt[i], eta[i], phi[i], mass[i]}; }
};

struct Events {
  std::int64_t count;
  const float* met;
  Particles muons, electrons, jets;
};

struct Row {
  float first = NAN;
  float second = NAN;
};

PER_EVENT inline float square(float x) { return x * x; }

/// The ADL reference's formula, which keeps its digits for light, nearly parallel particles.
PER_EVENT inline float pair_mass(Particle a, Particle b) {
  const float pa = a.pt * coshf(a.eta);
  const float pb = b.pt * coshf(b.eta);
  const float ma2 = square(a.mass);
  const float mb2 = square(b.mass);
  const float energies = sqrtf((square(pa) + ma2) * (square(pb) + mb2));
  const float excess = (ma2 * square(pb) + mb2 * square(pa) + ma2 * mb2) / (energies + pa * pb);
  const float opening = square(sinhf((a.eta - b.eta) / 2)) + square(sinf((a.phi - b.phi) / 2));
  return sqrtf(ma2 + mb2 + 2 * excess + 4 * a.pt * b.pt * opening);
}

struct Q5 {
  static constexpr int columns = 1;
  static constexpr bool drops_events = true;

  PER_EVENT static Row of(const Events& events, std::int64_t event) {
    const Particles& muons = events.muons;
    const std::int64_t end = muons.offsets[event + 1];
    for (std::int64_t i = muons.offsets[event]; i < end; ++i) {
      for (std::int64_t j = i + 1; j < end; ++j) {
        if (muons.charge[i] == muons.charge[j]) continue;
        const float mass = pair_mass(muons[i], muons[j]);
        if (mass > 60 && mass < 120) return {events.met[event]};
      }
    }
    return {};
  }
};

struct Q6 {
  static constexpr int columns = 2;
  static constexpr bool drops_events = true;

  struct Vector {
    float x, y, z, e;
    PER_EVENT Vector operator+(Vector b) const { return {x + b.x, y + b.y, z + b.z, e + b.e}; }
  };

  PER_EVENT static Vector cartesian(Particle p) {
    const float z = p.pt * sinhf(p.eta);
    return {p.pt * cosf(p.phi), p.pt * sinf(p.phi), z,
            sqrtf(square(p.pt) + square(z) + square(p.mass))};
  }

  PER_EVENT static Row of(const Events& events, std::int64_t event) {
    const Particles& jets = events.jets;
    const std::int64_t first = jets.offsets[event];
    const auto count = static_cast<int>(jets.offsets[event + 1] - first);
    if (count < 3) return {};
    constexpr int most_kept = 32;
    Vector kept[most_kept];
    for (int i = 0; i < count && i < most_kept; ++i) kept[i] = cartesian(jets[first + i]);
    const auto jet = [&](int i) { return i < most_kept ? kept[i] : cartesian(jets[first + i]); };

    Row best;
    float nearest = INFINITY;
    for (int i = 0; i < count; ++i) {
      for (int j = i + 1; j < count; ++j) {
        const Vector pair = jet(i) + jet(j);
        for (int k = j + 1; k < count; ++k) {
          const Vector sum = pair + jet(k);
          const float pt2 = square(sum.x) + square(sum.y);
          const float mass2 = (sum.e - sum.z) * (sum.e + sum.z) - pt2;
          const float distance = fabsf(sqrtf(mass2 > 0 ? mass2 : 0) - 172.5F);
          if (distance >= nearest) continue;
          nearest = distance;
          const float* btag = jets.btag + first;
          best = {sqrtf(pt2), fmaxf(btag[i], fmaxf(btag[j], btag[k]))};
        }
      }
    }
    return best;
  }
};

struct Q7 {
  static constexpr int columns = 1;
  static constexpr bool drops_events = false;

  PER_EVENT static bool is_near(const Particles& leptons, std::int64_t event, float eta,
                                float phi) {
    constexpr float turn = 6.2831853F;
    for (std::int64_t i = leptons.offsets[event]; i < leptons.offsets[event + 1]; ++i) {
      if (leptons.pt[i] <= 10) continue;
      const float angle = fabsf(phi - leptons.phi[i]);
      const float wrapped = angle > turn / 2 ? turn - angle : angle;
      if (square(eta - leptons.eta[i]) + square(wrapped) < square(0.4F)) return true;
    }
    return false;
  }

  PER_EVENT static Row of(const Events& events, std::int64_t event) {
    const Particles& jets = events.jets;
    float total = 0;
    for (std::int64_t i = jets.offsets[event]; i < jets.offsets[event + 1]; ++i) {
      if (jets.pt[i] > 30 && !is_near(events.muons, event, jets.eta[i], jets.phi[i]) &&
          !is_near(events.electrons, event, jets.eta[i], jets.phi[i])) {
        total += jets.pt[i];
      }
    }
    return {total};
  }
};

struct Dimuon {
  static constexpr int columns = 1;
  static constexpr bool drops_events = true;

  PER_EVENT static Row of(const Events& events, std::int64_t event) {
    const Particles& muons = events.muons;
    const std::int64_t i = muons.offsets[event];
    if (muons.offsets[event + 1] != i + 2 || muons.charge[i] + muons.charge[i + 1] != 0) return {};
    return {pair_mass(muons[i], muons[i + 1])};
  }
};

/// Gives `run(query)` for the query of that name, or -1.
template <class Run>
std::int64_t with_query(std::string_view name, const Run& run) {
  if (name == "q5") return run(Q5{});
  if (name == "q6") return run(Q6{});
  if (name == "q7") return run(Q7{});
  return name == "dimuon" ? run(Dimuon{}) : -1;
}

}  // namespace serrate::bench

// What each device's library gives to bench/handwritten.py.
extern "C" {
/// An address at which the kernels can read these bytes, for as long as both are loaded.
const void* handwritten_share(const void* data, std::int64_t bytes);
/// Gives the number of results, and points `columns` at them in host memory until the next call.
std::int64_t handwritten_run(const char* query, const serrate::bench::Events* events,
                             const float** columns);
}
