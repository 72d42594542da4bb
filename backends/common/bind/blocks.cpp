#include "kernels/blocks.hpp"
#include "kernels/assemble.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::Blocks>;
template struct serrate::backend::Bound<serrate::abi::Assemble>;
