// The parameters of nodes, which cross as JSON text.
#include "serrate/parameters.hpp"

#include "binding.hpp"

namespace serrate::python {

void bind_parameters(nb::module_& module) {
  module.def("parameters", [](const Array& array) { return parameters(array).to_json(); });
  module.def("record_parameters",
             [](const Array& array) { return record_parameters(array).to_json(); });
  module.def("record_name", &record_name);
  module.def("purelist_parameter", &purelist_parameter);
  module.def("with_parameter",
             [](const Array& array, std::string_view name, std::string_view json) {
               return with_parameter(array, name, json, here());
             });
  module.def("without_parameters",
             [](const Array& array) { return without_parameters(array, here()); });
}

}  // namespace serrate::python
