// Finding and loading the backend modules.
#pragma once

#include <memory>

#include "serrate/abi/backend.hpp"
#include "serrate/device.hpp"

namespace serrate::detail {

/// @throws DeviceError, with the reason and the remedy, if `device` cannot be used.
DeviceStatus usable_device(Device device);

/// Whether a usable device is the CPU, or a GPU that takes its memory out of the host's.
bool uses_host_memory(Device device);

/// @throws DeviceError
std::shared_ptr<abi::Queue> open_queue(Device device);

void shut_down_modules();

}  // namespace serrate::detail
