#include "kernels/collect.hpp"
#include "kernels/expand.hpp"
#include "kernels/select.hpp"
#include "kernels/sort.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::Collect>;
template struct serrate::backend::Bound<serrate::abi::Expand>;
template struct serrate::backend::Bound<serrate::abi::Select>;
template struct serrate::backend::Bound<serrate::abi::Sort>;
