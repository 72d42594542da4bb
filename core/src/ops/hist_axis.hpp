// Finding bins on the axes of a `Hist`.
#pragma once

#include <optional>
#include <vector>

#include "layout/layout.hpp"
#include "serrate/hist.hpp"

namespace serrate::detail {

inline bool is_categorical(const HistAxis& axis) {
  return axis.kind == HistAxis::Kind::integers || axis.kind == HistAxis::Kind::strings;
}

/// @throws ValueError
void validate(const HistAxis& axis);

/// @throws TypeError unless such items can be filled into the axis.
void require_suitable(const HistAxis& axis, const Layout& items);

/// The position of each item among the axis's `extent` bins, or -1. `edges` are those of a variable
/// axis on the device.
Column positions_on(const HistAxis& axis, const Column& edges, const Layout& items);

/// The position of a category, which a growing axis gains if it is new; or -1.
Index position_of(HistAxis& axis, Index category);
Index position_of(HistAxis& axis, const std::string& category);

/// Gives a growing axis the new categories among flat `values`, in their order. This is a read.
void grow(HistAxis& axis, const Array& values, CallSite where);

/// Where each bin of `other` lies on `axis`, which grows to hold them.
/// @throws ValueError if they are different axes.
std::vector<Index> merge_axis(HistAxis& axis, const HistAxis& other);

}  // namespace serrate::detail
