#include "kernels/reduce.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::Reduce>;
