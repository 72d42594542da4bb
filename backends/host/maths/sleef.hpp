// The functions that serrate takes from SLEEF, under the same names for every instruction set.
#pragma once

#include <sleef.h>

// SLEEF puts the type, the lanes, the error bound in tenths of a unit in the last place, and the
// instruction set in each name.
#define SERRATE_SLEEF_UNARY(name, bound, family, floats, doubles, set)            \
  static Floats name(Floats x) { return family##name##floats##_##bound##set(x); } \
  static Doubles name(Doubles x) { return family##name##doubles##_##bound##set(x); }

#define SERRATE_SLEEF_BINARY(name, bound, family, floats, doubles, set)                        \
  static Floats name(Floats x, Floats y) { return family##name##floats##_##bound##set(x, y); } \
  static Doubles name(Doubles x, Doubles y) { return family##name##doubles##_##bound##set(x, y); }

/// Defines the functions in a class that has the vector types `Floats` and `Doubles`. The family
/// must be `Sleef_finz_`, which uses fused multiply-adds, or `Sleef_cinz_`, which uses none. Each
/// gives the same bits in every instruction set. Outside them a lane's result can depend on its
/// neighbours, since a whole vector takes the argument reduction that its largest lane needs.
#define SERRATE_SLEEF_FUNCTIONS(...)            \
  SERRATE_SLEEF_UNARY(sin, u35, __VA_ARGS__)    \
  SERRATE_SLEEF_UNARY(cos, u35, __VA_ARGS__)    \
  SERRATE_SLEEF_UNARY(tan, u35, __VA_ARGS__)    \
  SERRATE_SLEEF_UNARY(asin, u35, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(acos, u35, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(atan, u35, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(sinh, u35, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(tanh, u35, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(exp, u10, __VA_ARGS__)    \
  SERRATE_SLEEF_UNARY(exp2, u10, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(expm1, u10, __VA_ARGS__)  \
  SERRATE_SLEEF_UNARY(log, u35, __VA_ARGS__)    \
  SERRATE_SLEEF_UNARY(log2, u35, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(log10, u10, __VA_ARGS__)  \
  SERRATE_SLEEF_UNARY(log1p, u10, __VA_ARGS__)  \
  SERRATE_SLEEF_UNARY(cbrt, u10, __VA_ARGS__)   \
  SERRATE_SLEEF_UNARY(erf, u10, __VA_ARGS__)    \
  SERRATE_SLEEF_UNARY(erfc, u15, __VA_ARGS__)   \
  SERRATE_SLEEF_BINARY(atan2, u35, __VA_ARGS__) \
  SERRATE_SLEEF_BINARY(hypot, u05, __VA_ARGS__) \
  SERRATE_SLEEF_BINARY(pow, u10, __VA_ARGS__)
