#include "backends/host/maths/loops.hpp"
#include "backends/host/maths/sleef.hpp"

namespace serrate::backend {
namespace {

struct Neon {
  using Floats = float32x4_t;
  using Doubles = float64x2_t;

  SERRATE_SLEEF_FUNCTIONS(Sleef_finz_, f4, d2, advsimd)

  static Floats sqrt(Floats x) { return vsqrtq_f32(x); }
  static Doubles sqrt(Doubles x) { return vsqrtq_f64(x); }
  static bool all(auto mask) { return vminvq_u32(__builtin_bit_cast(uint32x4_t, mask)) != 0; }
};

}  // namespace

constinit const MathsTable baseline_maths = maths_table<Neon>();

}  // namespace serrate::backend
