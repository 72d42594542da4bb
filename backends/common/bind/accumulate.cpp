#include "kernels/accumulate.hpp"
#include "kernels/leading.hpp"
#include "kernels/softmax.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::Accumulate>;
template struct serrate::backend::Bound<serrate::abi::Softmax>;
template struct serrate::backend::Bound<serrate::abi::Leading>;
