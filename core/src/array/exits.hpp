// Keeps values from leaving the graph behind the back of a gradient or a plan.
#pragma once

#include "graph/recording.hpp"
#include "layout/layout.hpp"

namespace serrate::detail {

/// @throws TypeError if one of this thread's recordings objects.
void guard_exit(const Column& column, Exit exit, const char* operation, CallSite where);
void guard_exit(const Layout& layout, Exit exit, const char* operation, CallSite where);

}  // namespace serrate::detail
