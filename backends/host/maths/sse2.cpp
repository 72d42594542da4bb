#include "backends/host/maths/loops.hpp"
#include "backends/host/maths/sleef.hpp"

namespace serrate::backend {
namespace {

struct Sse2 {
  using Floats = __m128;
  using Doubles = __m128d;

  SERRATE_SLEEF_FUNCTIONS(Sleef_cinz_, f4, d2, sse2)

  static Floats sqrt(Floats x) { return _mm_sqrt_ps(x); }
  static Doubles sqrt(Doubles x) { return _mm_sqrt_pd(x); }
  static bool all(auto mask) {
    return _mm_movemask_epi8(__builtin_bit_cast(__m128i, mask)) == 0xffff;
  }
};

}  // namespace

constinit const MathsTable baseline_maths = maths_table<Sse2>();

}  // namespace serrate::backend
