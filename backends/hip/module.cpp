#include "backends/hip/api.hpp"
#include "backends/gpu/backend.hpp"

SERRATE_EXPORT_BACKEND(serrate::backend::GpuBackend<serrate::backend::HipApi>);
