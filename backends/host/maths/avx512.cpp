#include "backends/host/maths/loops.hpp"
#include "backends/host/maths/sleef.hpp"

namespace serrate::backend {
namespace {

struct Avx512 {
  using Floats = __m512;
  using Doubles = __m512d;

  SERRATE_SLEEF_FUNCTIONS(Sleef_finz_, f16, d8, avx512f)

  static Floats sqrt(Floats x) { return _mm512_maskz_sqrt_ps(0xffff, x); }
  static Doubles sqrt(Doubles x) { return _mm512_maskz_sqrt_pd(0xff, x); }
  static bool all(auto mask) {
    return _mm512_movepi32_mask(__builtin_bit_cast(__m512i, mask)) == 0xffff;
  }
};

}  // namespace

constinit const MathsTable avx512_maths = maths_table<Avx512>();

}  // namespace serrate::backend
