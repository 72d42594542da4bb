#pragma once

#include "serrate/array.hpp"

/// Lists of muons with `pt`, `eta`, `phi`, `mass` and `charge`: decays of a few resonances over a
/// falling background. It is a toy, and the same on every run.
serrate::Array generate_muons(serrate::Index events);
