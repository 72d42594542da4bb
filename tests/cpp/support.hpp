// What every test file needs.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>
#include <serrate/serrate.hpp>
#include <string>
#include <string_view>
#include <vector>

/// Declares `device`, and runs the rest of the test once for each device present.
#define ON_EVERY_DEVICE()                                                  \
  const serrate::Device device = GENERATE(from_range(serrate::devices())); \
  CAPTURE(device)

namespace serrate::testing {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::MessageMatches;

/// The array that `json` spells, on `device`.
inline Array on(Device device, std::string_view json, CallSite where = Here::current()) {
  return to_backend_async(from_json(json, where), device, where);
}

/// A flat array on `device`.
template <Number T>
Array on(Device device, const std::vector<T>& values, CallSite where = Here::current()) {
  return to_backend_async(from_values(values, where), device, where);
}

/// The line after the caller's.
inline CallSite next_line(CallSite here = Here::current()) { return {here.file, here.line + 1}; }

/// Matches an error that blames the call at `site`.
///
///     const CallSite site = next_line();
///     const Array leading = muons[{every, 0}];
///     CHECK_THROWS_MATCHES(to_json(leading), IndexError, CalledAt(site));
class CalledAt : public Catch::Matchers::MatcherBase<Error> {
 public:
  explicit CalledAt(CallSite site) : site_(site) {}

  bool match(const Error& error) const override {
    const CallSite blamed = error.facts().called_at;
    return blamed.file != nullptr && std::string_view(blamed.file) == site_.file &&
           blamed.line == site_.line;
  }

  std::string describe() const override {
    return "blames " + std::string(site_.file) + ':' + std::to_string(site_.line);
  }

 private:
  CallSite site_;
};

/// Matches an exception whose message contains `text`.
inline auto says(const std::string& text) { return MessageMatches(ContainsSubstring(text)); }

inline std::string type_of(const Array& array) { return to_string(read_type(array)); }

}  // namespace serrate::testing

namespace Catch {

template <>
struct StringMaker<serrate::Device> {
  static std::string convert(serrate::Device device) { return to_string(device); }
};

// Printing the values would be a read, which may wait or throw.
template <>
struct StringMaker<serrate::Array> {
  static std::string convert(const serrate::Array& array) { return to_string(array.type()); }
};

template <class T>
struct StringMaker<serrate::AsyncValue<T>> : StringMaker<serrate::Array> {};

}  // namespace Catch
