#include "serrate/device.hpp"

#include <charconv>

#include "device/kinds.hpp"
#include "device/waiting.hpp"
#include "serrate/error.hpp"
#include "serrate/stream.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate {
namespace {

using detail::text;

Device parse(std::string_view name, std::string_view source) {
  const std::string_view prefix = name.substr(0, name.find(':'));
  int index = 0;
  bool well_formed = true;
  if (prefix != name) {
    const std::string_view digits = name.substr(prefix.size() + 1);
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
    well_formed = error == std::errc() && end == digits.end() && index >= 0;
  }
  for (const Device::Kind kind : detail::device_kinds) {
    if (well_formed && prefix == to_string(kind) && (kind != Device::Kind::cpu || index == 0)) {
      return Device(kind, index);
    }
  }
  raise({.cause = text("unknown device '", name, "'", source,
                       "; use cpu, cuda, hip, auto, or a numbered GPU such as cuda:1")});
}

Device first_working_gpu_or_cpu() {
  std::string reasons;
  for (const DeviceStatus& status : device_report()) {
    if (status.device.kind() == Device::Kind::cpu) continue;
    std::string problem = text(to_string(status.device), ": ", status.problem);
    if (status.problem.empty()) {
      try {
        // A GPU that is listed may still be busy or out of memory.
        return current_stream(status.device).device();
      } catch (const DeviceError& error) {
        problem = error.facts().cause;
      }
    }
    reasons += text(reasons.empty() ? "" : ". ", problem);
  }
  detail::log(detail::LogLevel::warn, text("\"auto\" falls back to the CPU. ", reasons));
  return {};
}

Device automatic() {
  const std::string chosen = detail::environment("SERRATE_DEVICE");
  if (!chosen.empty() && chosen != "auto") return parse(chosen, " in SERRATE_DEVICE");
  // A thread that waited here with the host language's lock would stop the one that is choosing.
  const detail::Unlocked unlocked;
  static const Device best = first_working_gpu_or_cpu();
  return best;
}

}  // namespace

Device::Device(std::string_view name) : Device(name == "auto" ? automatic() : parse(name, "")) {}

std::string_view to_string(Device::Kind kind) { return detail::name_of(kind); }

std::string to_string(Device device) {
  if (device.kind() == Device::Kind::cpu) return "cpu";
  return text(to_string(device.kind()), ":", device.index());
}

std::vector<Device> devices() {
  std::vector<Device> working;
  for (const DeviceStatus& status : device_report()) {
    if (status.problem.empty()) working.push_back(status.device);
  }
  return working;
}

}  // namespace serrate
