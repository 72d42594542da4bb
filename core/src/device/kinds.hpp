// The one table of the kinds of device.
#pragma once

#include <array>
#include <string_view>

#include "serrate/device.hpp"

namespace serrate::detail {

inline constexpr std::array device_kinds{Device::Kind::cpu, Device::Kind::cuda, Device::Kind::hip};

/// Empty for a number that is no kind's.
constexpr std::string_view name_of(Device::Kind kind) {
  switch (kind) {
    case Device::Kind::cpu: return "cpu";
    case Device::Kind::cuda: return "cuda";
    case Device::Kind::hip: return "hip";
  }
  return {};
}
static_assert(name_of(static_cast<Device::Kind>(device_kinds.size())).empty(),
              "device_kinds lacks a kind");

}  // namespace serrate::detail
