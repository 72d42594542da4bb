#include "backends/host/maths/loops.hpp"
#include "backends/host/maths/sleef.hpp"

namespace serrate::backend {
namespace {

struct Avx2 {
  using Floats = __m256;
  using Doubles = __m256d;

  SERRATE_SLEEF_FUNCTIONS(Sleef_finz_, f8, d4, avx2)

  static Floats sqrt(Floats x) { return _mm256_sqrt_ps(x); }
  static Doubles sqrt(Doubles x) { return _mm256_sqrt_pd(x); }
  static bool all(auto mask) {
    return _mm256_movemask_epi8(__builtin_bit_cast(__m256i, mask)) == -1;
  }
};

}  // namespace

constinit const MathsTable avx2_maths = maths_table<Avx2>();

}  // namespace serrate::backend
