// Recording a function once to run it many times, and seeing what it becomes on a device.
#pragma once

#include <any>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serrate/array.hpp"

namespace serrate {

namespace detail {
class PlanCache;
}

/// A function of arrays that is called once for each combination of argument types. Later calls
/// replay what it did, on the new arguments. A handle, which any thread may use.
///
///     const Plan leading([](const std::vector<Array>& in) { return std::vector{in[0][{every, 0}]};
///     }); const Array first = leading({jets})[0];
///
/// A type includes the outer length and regular sizes, but not the lengths of jagged lists.
/// Whatever else the function uses is taken to be constant. An error in the data names the line
/// inside the function, and fails all the results of that replay.
class Plan {
 public:
  using Function = std::function<std::vector<Array>(const std::vector<Array>&)>;

  /// A plan that is given its function with each call.
  Plan();
  explicit Plan(Function function);

  /// Does not wait.
  /// @throws TypeError if the function reads anything that depends on its arguments, or moves it to
  /// another stream.
  [[nodiscard]] std::vector<Array> operator()(const std::vector<Array>& arguments,
                                              CallSite where = Here::current()) const;

  /// The same, with `function` in place of the plan's own. A replay does not call it, and sets
  /// `memo` to what it was when the capture ended.
  [[nodiscard]] std::vector<Array> run(const Function& function,
                                       const std::vector<Array>& arguments, std::any& memo,
                                       CallSite where = Here::current()) const;

 private:
  Function function_;
  std::shared_ptr<detail::PlanCache> cache_;
};

/// Computes `arrays` together, waits for them, and tells which operations went into which launch.
/// What is already in memory needs none.
///
///     1. reduce of 1000 items in 1 list
///          multiply, exp, sum at fit.cpp:12
///
/// @throws Error the earliest that they depend on. ValueError if they are on different devices.
[[nodiscard]] std::string explain(std::span<const Array> arrays, CallSite where = Here::current());
[[nodiscard]] inline std::string explain(const Array& array, CallSite where = Here::current()) {
  return explain({&array, 1}, where);
}

struct ExplainOptions {
  /// Also shows the graph of flat columns before the planner's passes, and under each launch the
  /// nodes that the launch computes after them.
  bool graph = false;
};
[[nodiscard]] std::string explain(std::span<const Array> arrays, const ExplainOptions& options,
                                  CallSite where = Here::current());

/// Switches the planner's passes for all work that is started from now on, to test or to measure
/// one. No pass changes a result. `setting` is a list such as "-blocks,verify", and "" gives the
/// defaults. It replaces that of the environment variable SERRATE_PASSES.
/// @throws ValueError for an unknown name.
void set_passes(std::string_view setting);

}  // namespace serrate
