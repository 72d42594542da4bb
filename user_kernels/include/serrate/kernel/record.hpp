// Telling serrate the fields of a struct.
#pragma once

#include <string>
#include <vector>

namespace serrate::kernel::internal {

template <auto... members>
struct Members {
  std::vector<std::string> names;
};

/// Takes a list that starts with a comma.
template <int, auto... members>
using MembersAfter = Members<members...>;

template <class... Names>
std::vector<std::string> names_after(int /*unused*/, Names... names) {
  return {names...};
}

}  // namespace serrate::kernel::internal

/// Lets a kernel read or give `Struct` as a record. It follows the struct, in its namespace, and
/// lists up to 64 members that have the names of fields. An array's other fields are left alone.
///
///     struct Muon { float pt, eta; };
///     SERRATE_RECORD(Muon, pt, eta);
#define SERRATE_RECORD(Struct, ...)                                                         \
  [[maybe_unused]] inline auto serrate_fields(const Struct*) {                              \
    namespace internal = ::serrate::kernel::internal;                                       \
    return internal::MembersAfter<0 SERRATE_FOR_EACH(SERRATE_MEMBER, Struct, __VA_ARGS__)>{ \
        internal::names_after(0 SERRATE_FOR_EACH(SERRATE_NAME, Struct, __VA_ARGS__))};      \
  }                                                                                         \
  static_assert(true)

#define SERRATE_MEMBER(Struct, member) , &Struct::member
#define SERRATE_NAME(Struct, member) , #member

// A macro cannot call itself, so each step leaves the next for a later scan.
#define SERRATE_FOR_EACH(macro, Struct, ...) \
  SERRATE_SCAN_64(SERRATE_STEP(macro, Struct, __VA_ARGS__))
#define SERRATE_STEP(macro, Struct, first, ...) \
  macro(Struct, first) __VA_OPT__(SERRATE_NEXT_STEP SERRATE_PARENTHESES(macro, Struct, __VA_ARGS__))
#define SERRATE_NEXT_STEP() SERRATE_STEP
#define SERRATE_PARENTHESES ()
#define SERRATE_SCAN_64(...) \
  SERRATE_SCAN_16(SERRATE_SCAN_16(SERRATE_SCAN_16(SERRATE_SCAN_16(__VA_ARGS__))))
#define SERRATE_SCAN_16(...) \
  SERRATE_SCAN_4(SERRATE_SCAN_4(SERRATE_SCAN_4(SERRATE_SCAN_4(__VA_ARGS__))))
#define SERRATE_SCAN_4(...) SERRATE_SCAN(SERRATE_SCAN(SERRATE_SCAN(SERRATE_SCAN(__VA_ARGS__))))
#define SERRATE_SCAN(...) __VA_ARGS__
