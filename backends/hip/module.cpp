#include "backends/gpu/backend.hpp"
#include "backends/hip/api.hpp"

SERRATE_EXPORT_BACKEND(serrate::backend::GpuBackend<serrate::backend::HipApi>);
