// The parameters of an array's nodes, as in Awkward Array. None of these reads or computes
// anything.
//
// Two names have a meaning: `__record__` is the name of records, and `__array__` makes lists of
// uint8 strings or bytestrings. Every other name is only carried along.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "serrate/array.hpp"
#include "serrate/node_parameters.hpp"

namespace serrate {

/// The parameters of the array's items, or of a single record.
[[nodiscard]] NodeParameters parameters(const Array& array);

/// The first value of the parameter, as JSON, on the way from the array's items through lists and
/// options to the first records, strings or numbers.
[[nodiscard]] std::optional<std::string> purelist_parameter(const Array& array,
                                                            std::string_view name);

/// The parameters of the outermost records; none if there are no records.
[[nodiscard]] NodeParameters record_parameters(const Array& array);

/// The name of the outermost records, or an empty string.
[[nodiscard]] std::string record_name(const Array& array);

/// Sets a parameter of the array's items, or of a single record, to the JSON text `json`. `null`
/// removes the parameter.
///
///     with_parameter(pt, "unit", R"("GeV")")  ->  3 * float32[parameters={"unit": "GeV"}]
///
/// @throws ValueError if `json` is no JSON, and TypeError for a single number or string, for items
/// of unknown type, or for a `__record__` or `__array__` that does not fit the items.
[[nodiscard]] Array with_parameter(const Array& array, std::string_view name, std::string_view json,
                                   CallSite where = Here::current());

/// Removes all parameters at every depth, so records lose their names and strings become lists of
/// uint8.
[[nodiscard]] Array without_parameters(const Array& array, CallSite where = Here::current());

}  // namespace serrate
