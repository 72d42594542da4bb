// The operations, one to one. The Python package gives them Awkward Array's signatures.
#include "binding.hpp"
#include "serrate/serrate.hpp"

namespace serrate::python {
namespace {

using namespace nb::literals;
using Names = std::optional<std::vector<std::string>>;

void bind_reducer(nb::module_& module, const char* name,
                  Array (*reducer)(const Array&, Axis, const ReduceOptions&, CallSite)) {
  module.def(
      name,
      [reducer](const Array& array, Axis axis, bool keepdims, bool mask_identity,
                nb::handle initial) {
        const auto start = initial.is_none() ? std::nullopt : std::optional(to_scalar(initial));
        return reducer(array, axis, {keepdims, mask_identity, start}, here());
      },
      "array"_a, "axis"_a.none(), "keepdims"_a, "mask_identity"_a, "initial"_a.none() = nb::none());
}

void bind_combinatorics(nb::module_& module) {
  for (const auto& [name, function] :
       {std::pair("combinations", &combinations), {"argcombinations", &argcombinations}}) {
    module.def(name, [function = function](const Array& array, int n, int axis, bool replacement,
                                           std::vector<std::string> fields, std::string with_name) {
      return function(array, n, {axis, replacement, std::move(fields), std::move(with_name)},
                      here());
    });
  }
  for (const auto& [name, function] :
       {std::pair("cartesian", &cartesian), {"argcartesian", &argcartesian}}) {
    module.def(
        name,
        [function = function](nb::handle arrays, Names names, int axis, std::vector<int> nested,
                              std::string with_name) {
          return function(Columns(to_operands(arrays), std::move(names)),
                          {axis, false, std::move(nested), std::move(with_name)}, here());
        },
        "arrays"_a, "names"_a.none(), "axis"_a, "nested"_a, "with_name"_a);
  }
}

}  // namespace

void bind_operations(nb::module_& module) {
  module.def("ufunc", [](std::string_view name, nb::handle operands) {
    return ufunc(name, to_operands(operands), here());
  });
  module.def("where", [](nb::handle condition, nb::handle if_true, nb::handle if_false) {
    return where(to_operand(condition), to_operand(if_true), to_operand(if_false), here());
  });
  module.def("values_astype", [](const Array& array, std::string_view dtype) {
    return values_astype(array, parse_dtype(dtype), here());
  });
  module.def(
      "histogram",
      [](const Array& array, Index count, std::optional<std::pair<double, double>> range,
         std::optional<std::vector<double>> edges, const std::optional<Array>& weights) {
        Bins bins = edges ? Bins(std::move(*edges)) : Bins(count);
        bins.range = range;
        const Histogram result = histogram(array, bins, weights, here());
        return std::pair(result.counts, result.edges);
      },
      "array"_a, "count"_a, "range"_a.none(), "edges"_a.none(), "weights"_a.none());

  bind_reducer(module, "sum", &sum);
  bind_reducer(module, "prod", &prod);
  bind_reducer(module, "min", &min);
  bind_reducer(module, "max", &max);
  bind_reducer(module, "argmin", &argmin);
  bind_reducer(module, "argmax", &argmax);
  bind_reducer(module, "any", &any);
  bind_reducer(module, "all", &all);
  bind_reducer(module, "count", &count);
  bind_reducer(module, "count_nonzero", &count_nonzero);
  bind_combinatorics(module);
}

}  // namespace serrate::python
