// Histogram objects and lookups.
#include <nanobind/stl/tuple.h>

#include "binding.hpp"
#include "serrate/hist.hpp"
#include "serrate/lookup.hpp"

namespace serrate::python {
namespace {

using namespace nb::literals;

/// The members of a `HistAxis`, in their order.
using AxisParts = std::tuple<int, Index, std::vector<double>, std::vector<Index>,
                             std::vector<std::string>, bool, bool, bool>;
/// The count, range and edges of the bins, the rule for values outside, and the name.
using LookupParts = std::tuple<Index, std::optional<std::pair<double, double>>, std::vector<double>,
                               int, std::string>;

std::vector<HistAxis> to_axes(const std::vector<AxisParts>& parts) {
  std::vector<HistAxis> axes;
  for (const auto& [kind, count, edges, integers, strings, underflow, overflow, grows] : parts) {
    axes.push_back({static_cast<HistAxis::Kind>(kind), count, edges, integers, strings, underflow,
                    overflow, grows});
  }
  return axes;
}

std::vector<AxisParts> parts_of(const Hist& histogram) {
  std::vector<AxisParts> parts;
  for (const HistAxis& axis : histogram.axes()) {
    parts.emplace_back(static_cast<int>(axis.kind), axis.count, axis.edges, axis.integers,
                       axis.strings, axis.underflow, axis.overflow, axis.grows);
  }
  return parts;
}

void fill(Hist& histogram, nb::handle values, nb::handle weight, nb::handle sample) {
  std::vector<Coordinate> coordinates;
  for (const nb::handle value : values) {
    coordinates.push_back(nb::isinstance<nb::str>(value) ? Coordinate(nb::cast<std::string>(value))
                                                         : Coordinate(to_operand(value)));
  }
  const auto optional = [](nb::handle value) {
    return value.is_none() ? std::nullopt : std::optional(to_operand(value));
  };
  histogram.fill(std::move(coordinates), {optional(weight), optional(sample)}, here());
}

void bind_hist(nb::module_& module) {
  nb::class_<Hist>(module, "Hist")
      .def(
          "__init__",
          [](Hist* self, const std::vector<AxisParts>& axes, int storage, std::string_view device) {
            new (self) Hist(to_axes(axes), static_cast<Storage>(storage), device, here());
          })
      .def_static("from_contents",
                  [](const std::vector<AxisParts>& axes, int storage, const Array& contents,
                     bool is_weighted) {
                    return Hist(to_axes(axes), static_cast<Storage>(storage), contents, is_weighted,
                                here());
                  })
      .def_static("from_array", [](const Array& array) { return Hist::from_array(array, here()); })
      .def("to_array", [](const Hist& self) { return self.to_array(here()); })
      .def("copy", [](const Hist& self) { return self; })
      .def("fill", &fill, "values"_a, "weight"_a.none(), "sample"_a.none())
      .def("add", [](Hist& self, const Hist& other) { self.add(other, here()); })
      .def("axes", &parts_of)
      .def("storage", [](const Hist& self) { return static_cast<int>(self.storage()); })
      .def("device", [](const Hist& self) { return to_string(self.device()); })
      .def("is_weighted", &Hist::is_weighted)
      .def("contents", [](const Hist& self) { return self.contents(here()); })
      .def("values", [](const Hist& self, Flag flow) { return self.values(flow, here()); })
      .def("variances", [](const Hist& self, Flag flow) { return self.variances(flow, here()); });
}

void bind_lookup(nb::module_& module) {
  nb::class_<Lookup>(module, "Lookup")
      .def("__init__",
           [](Lookup* self, const Array& table, const std::vector<LookupParts>& parts,
              double otherwise) {
             std::vector<LookupAxis> axes;
             for (const auto& [count, range, edges, outside, name] : parts) {
               axes.push_back({count, static_cast<Outside>(outside), name});
               axes.back().bins.range = range;
               axes.back().bins.edges = edges;
             }
             new (self) Lookup(table, std::move(axes), otherwise, here());
           })
      .def("find",
           [](const Lookup& self, nb::handle inputs) { return self(to_operands(inputs), here()); });
}

}  // namespace

void bind_binned(nb::module_& module) {
  bind_hist(module);
  bind_lookup(module);
}

}  // namespace serrate::python
