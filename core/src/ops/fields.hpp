// Selecting the fields of records, at any depth.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "layout/layout.hpp"
#include "serrate/records.hpp"

namespace serrate::detail {

/// What becomes of the lists and options around records. Their parameters describe lists of those
/// records, so they do not pass to lists of a field.
enum class Surroundings : std::uint8_t { keep_parameters, lose_parameters };

/// Replaces the outermost records, and keeps the lists and options around them. `wanted` is what
/// the error names if there are none.
Layout at_records(const Layout& layout, const std::string& wanted, Surroundings surroundings,
                  const std::function<Layout(const Record&, const Size& length)>& change);

/// @throws FieldNotFoundError, which lists the fields that there are.
std::size_t field_number(const Record& record, const std::string& name);

Layout project(const Layout& layout, const std::string& name);

/// @throws ValueError if the names are not one for each of `count` fields, or repeat.
Schema schema_for(const std::optional<std::vector<std::string>>& names, std::size_t count,
                  const std::string& record_name, const NodeParameters& parameters = {});

}  // namespace serrate::detail
