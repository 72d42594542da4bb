// Gradients, in reverse mode. The backward pass is made of ordinary lazy operations, so it fuses
// with the forward pass, never waits, and runs on every device.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "serrate/async_value.hpp"

namespace serrate {

/// Arrays by name.
using Parameters = std::map<std::string, Array>;

/// `gradient` has the types of the variables, with their lists, fields and missing values.
template <class Variables>
struct ValueAndGradient {
  AsyncValue<> value;
  Variables gradient;
};

/// Calls `function` once, and gives its value and its gradient at `variables`. Does not wait.
/// @throws TypeError unless the variables hold only reals and the value is a single real, and if
/// `function` reads a number that has a gradient, or moves one to another stream.
/// @throws NotImplementedError if the value depends on the variables through an operation that has
/// no gradient rule.
[[nodiscard]] ValueAndGradient<std::vector<Array>> differentiate(
    const std::function<Array(const std::vector<Array>&)>& function,
    std::span<const Array> variables, CallSite where = Here::current());

/// The same values, which gradients take to be constant.
[[nodiscard]] Array stop_gradient(const Array& array, CallSite where = Here::current());

/// What `value_and_grad` gives. It takes what its function takes.
template <class Function>
class Differentiated {
 public:
  explicit Differentiated(Function function) : function_(std::move(function)) {}

  [[nodiscard]] ValueAndGradient<Array> operator()(const Array& variable,
                                                   CallSite where = Here::current()) const {
    const auto call = [&](const std::vector<Array>& one) -> Array { return function_(one[0]); };
    auto [value, gradient] = differentiate(call, {&variable, 1}, where);
    return {std::move(value), std::move(gradient[0])};
  }

  [[nodiscard]] ValueAndGradient<std::vector<Array>> operator()(
      const std::vector<Array>& variables, CallSite where = Here::current()) const {
    return differentiate(std::cref(function_), variables, where);
  }

  [[nodiscard]] ValueAndGradient<Parameters> operator()(const Parameters& variables,
                                                        CallSite where = Here::current()) const {
    const auto named = [&](const std::vector<Array>& arrays) {
      Parameters result;
      for (const auto& variable : variables) result.emplace(variable.first, arrays[result.size()]);
      return result;
    };
    std::vector<Array> arrays;
    for (const auto& variable : variables) arrays.push_back(variable.second);
    const auto call = [&](const std::vector<Array>& all) -> Array { return function_(named(all)); };
    auto [value, gradient] = differentiate(call, arrays, where);
    return {std::move(value), named(gradient)};
  }

 private:
  Function function_;
};

/// Turns a function of an `Array`, a vector of them or `Parameters` into one that gives its
/// gradient too; see `differentiate`.
///
///     const auto step = value_and_grad([](const Array& x) { return sum(x * x); });
///     const auto [value, gradient] = step(from_json("[[1.0, 2.0], []]"));  // 5, [[2, 4], []]
template <class Function>
[[nodiscard]] Differentiated<Function> value_and_grad(Function function) {
  return Differentiated<Function>(std::move(function));
}

}  // namespace serrate
