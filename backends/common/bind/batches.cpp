#include "kernels/column_sums.hpp"
#include "kernels/host_loop.hpp"
#include "kernels/map_batch.hpp"
#include "kernels/reduce_batch.hpp"

#include "backends/common/bind.hpp"

template struct serrate::backend::Bound<serrate::abi::ColumnSumsBatch>;
template struct serrate::backend::Bound<serrate::abi::HostLoop>;
template struct serrate::backend::Bound<serrate::abi::MapBatch>;
template struct serrate::backend::Bound<serrate::abi::ReduceBatch>;
