#include "kernels/guided_map.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::GuidedMap>;
