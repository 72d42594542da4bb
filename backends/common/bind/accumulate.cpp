#include "kernels/accumulate.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::Accumulate>;
