#include "kernels/histogram.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::Histogram>;
