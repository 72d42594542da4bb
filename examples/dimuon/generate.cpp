#include "generate.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "serrate/serrate.hpp"

namespace {

constexpr double muon_mass = 0.10566;

class Generator {
 public:
  void add_event() {
    if (uniform(0, 1) < 0.8) add_pair(draw_mass());
    for (int extra = extra_muons_(random_); extra > 0; --extra) {
      add_muon(uniform(3, 20), uniform(-2.4, 2.4), angle(), uniform(0, 1) < 0.5 ? 1 : -1);
    }
    offsets_.push_back(std::ssize(pt_));
  }

  [[nodiscard]] serrate::Array muons() const {
    using serrate::from_values;
    return serrate::from_offsets(offsets_,
                                 serrate::zip({{"pt", from_values(pt_)},
                                               {"eta", from_values(eta_)},
                                               {"phi", from_values(phi_)},
                                               {"mass", serrate::Scalar::exactly(float{muon_mass})},
                                               {"charge", from_values(charge_)}}));
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double angle() { return uniform(-std::numbers::pi, std::numbers::pi); }

  double draw_mass() {
    constexpr std::array resonances{3.097, 9.46, 91.19};
    const auto source = static_cast<std::size_t>(sources_(random_));
    if (source == resonances.size()) return 0.5 + std::exponential_distribution(1.0 / 12)(random_);
    return resonances.at(source) * std::normal_distribution(1.0, 0.025)(random_);
  }

  /// Two muons of equal pt and opposite charge, whose opening gives that mass.
  void add_pair(double mass) {
    const double eta = uniform(-1.2, 1.2);
    const double gap = uniform(0.1, 1.2);
    const double turn = angle();
    const double excess = mass * mass - 4 * muon_mass * muon_mass;
    const double pt = std::sqrt(excess / (2 * (std::cosh(gap) - std::cos(turn))));
    const double phi = angle();
    add_muon(pt, eta, phi, 1);
    add_muon(pt, eta + gap, std::remainder(phi + turn, 2 * std::numbers::pi), -1);
  }

  void add_muon(double pt, double eta, double phi, int charge) {
    pt_.push_back(static_cast<float>(pt));
    eta_.push_back(static_cast<float>(eta));
    phi_.push_back(static_cast<float>(phi));
    charge_.push_back(charge);
  }

  std::mt19937_64 random_{2012};
  std::poisson_distribution<int> extra_muons_{0.3};
  std::discrete_distribution<int> sources_{15, 6, 24, 55};
  std::vector<serrate::Index> offsets_{0};
  std::vector<float> pt_;
  std::vector<float> eta_;
  std::vector<float> phi_;
  std::vector<int> charge_;
};

}  // namespace

serrate::Array generate_muons(serrate::Index events) {
  Generator generator;
  for (serrate::Index event = 0; event < events; ++event) generator.add_event();
  return generator.muons();
}
