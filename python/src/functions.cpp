// What takes a Python function of handles: gradients and plans.
#include "binding.hpp"
#include "serrate/gradient.hpp"
#include "serrate/plan.hpp"

namespace serrate::python {
namespace {

using Arrays = std::vector<Array>;

nb::object call(nb::handle function, const Arrays& arrays) {
  return function(nb::cast(arrays, nb::rv_policy::copy));
}

/// The function gives its results, and anything else that a replay should give again.
std::pair<Arrays, nb::object> run(const Plan& plan, nb::handle function, const Arrays& arguments) {
  std::any memo;
  const auto capture = [&](const Arrays& stand_ins) {
    const nb::object pair = call(function, stand_ins);
    memo = nb::object(pair[1]);
    return nb::cast<Arrays>(pair[0]);
  };
  Arrays results = plan.run(capture, arguments, memo, here());
  return {std::move(results), std::any_cast<nb::object>(memo)};
}

}  // namespace

void bind_functions(nb::module_& module) {
  module.def("differentiate", [](nb::handle function, const Arrays& variables) {
    const auto value_of = [&](const Arrays& stand_ins) {
      return nb::cast<Array>(call(function, stand_ins));
    };
    auto [value, gradient] = differentiate(value_of, variables, here());
    return std::pair<Array, Arrays>(value, std::move(gradient));
  });
  module.def("stop_gradient", [](const Array& array) { return stop_gradient(array, here()); });
  module.def("explain", [](const Arrays& arrays, bool graph) {
    return explain(arrays, {.graph = graph}, here());
  });
  module.def("set_passes", [](const std::string& setting) { set_passes(setting); });
  nb::class_<Plan>(module, "Plan").def(nb::init<>()).def("run", &run);
}

}  // namespace serrate::python
