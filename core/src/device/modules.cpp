#include "device/modules.hpp"

#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <future>
#include <mutex>
#include <ranges>
#include <stdexcept>

#include "device/allowance.hpp"
#include "device/counters.hpp"
#include "device/kinds.hpp"
#include "device/process.hpp"
#include "serrate/error.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate {
namespace detail {
namespace {

namespace fs = std::filesystem;
using Kind = Device::Kind;

/// The folders in SERRATE_MODULE_PATH, which replace the one beside this library.
std::vector<fs::path> module_folders() {
  std::vector<fs::path> folders;
  const std::string path = environment("SERRATE_MODULE_PATH");
  for (const auto part : std::views::split(path, ':')) {
    if (!part.empty()) folders.emplace_back(part.begin(), part.end());
  }
  return folders;
}

// Found while the library loads, since its path may be relative to the working directory.
const fs::path* const installed_folder = [] {  // NOLINT(cert-err58-cpp)
  Dl_info library{};
  std::error_code ignored;
  const bool found = dladdr(static_cast<const void*>(&installed_folder), &library) != 0;
  return new fs::path(fs::canonical(found ? library.dli_fname : "", ignored).parent_path() /
                      "serrate");
}();

fs::path find_module(Kind kind) {
  const std::string file = text("libserrate_", kind == Kind::cpu ? "host" : to_string(kind), ".so");
  std::vector<fs::path> folders = module_folders();
  if (folders.empty()) folders.push_back(*installed_folder);
  std::string searched;
  for (const fs::path& folder : folders) {
    // A module finds its own libraries beside itself, and not beside a link to it.
    if (std::error_code ignored; fs::exists(folder / file, ignored))
      return fs::canonical(folder / file);
    searched += text(searched.empty() ? "" : " or ", folder.string());
  }
  throw std::runtime_error(text(file, " is not in ", searched,
                                "; build that backend, or name its folder in SERRATE_MODULE_PATH"));
}

/// Never unloaded: Kokkos and the vendors' runtimes register handlers for exit.
void* open_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) {
    throw std::runtime_error(text(dlerror(),  // NOLINT(concurrency-mt-unsafe)
                                  "; install the library that it needs, or rebuild the module"));
  }
  return library;
}

abi::Backend* load(Kind kind) {
  const std::string path = find_module(kind).string();
  const abi::Allowance allowance{allowed_threads(), allowed_memory(), &use_all_cores};
  // A module's Kokkos may bring GNU's OpenMP, which binds the thread that loads it to one core.
  void* library = std::async(std::launch::async, &open_library, path).get();
  const auto* module = static_cast<const abi::Module*>(dlsym(library, "serrate_module"));
  if (module == nullptr)
    throw std::runtime_error(text(path, " is no serrate module; reinstall it"));
  if (module->interface != abi::interface_version || module->release != version()) {
    throw std::runtime_error(text(path, " belongs to serrate ", module->release, " (interface ",
                                  module->interface, ") and this is ", version(), " (interface ",
                                  abi::interface_version, "); install them together"));
  }
  abi::Backend* backend = module->create(counters());
  backend->allow(allowance);
  return backend;
}

struct Module {
  std::once_flag loaded;
  std::atomic<abi::Backend*> backend = nullptr;
  std::vector<DeviceStatus> devices;  // Never empty once loaded.
  std::vector<bool> shares_host_memory;
};

Module& slot(Kind kind) {
  static auto* const modules = new std::array<Module, device_kinds.size()>;
  return modules->at(static_cast<std::size_t>(kind));
}

/// Loads a module when its kind of device is first asked for.
const Module& module_for(Kind kind) {
  require_running();
  Module& module = slot(kind);
  std::call_once(module.loaded, [&] {
    try {
      shut_down_at_exit();
      module.backend = load(kind);
      for (const abi::DeviceInfo& info : module.backend.load()->probe()) {
        const Device device(kind, static_cast<int>(module.devices.size()));
        module.devices.push_back({device, info.description, info.memory, info.problem});
        module.shares_host_memory.push_back(info.shares_host_memory);
      }
      if (module.devices.empty())
        throw std::runtime_error("no such GPU is visible; use another device");
    } catch (const std::exception& error) {
      module.devices = {{Device(kind), "", 0, error.what()}};
    }
  });
  return module;
}

[[noreturn]] void refuse(Device device, const std::string& reason) {
  raise({.kind = ErrorKind::device,
         .cause = text(to_string(device), " cannot be used: ", reason),
         .device = to_string(device)});
}

}  // namespace

DeviceStatus usable_device(Device device) {
  const std::vector<DeviceStatus>& found = module_for(device.kind()).devices;
  const auto count = static_cast<int>(found.size());
  const bool listed = device.index() >= 0 && device.index() < count;
  const DeviceStatus& status = found[listed ? device.index() : 0];
  if (!status.problem.empty()) refuse(device, status.problem);
  if (!listed) {
    refuse(device, text("this process sees ", counted(count, "such device"), ", numbered from 0"));
  }
  return status;
}

bool uses_host_memory(Device device) {
  return device.kind() == Kind::cpu ||
         module_for(device.kind()).shares_host_memory.at(device.index());
}

std::shared_ptr<abi::Queue> open_queue(Device device) {
  const DeviceStatus status = usable_device(device);
  std::shared_ptr<abi::Queue> queue;
  try {
    queue = module_for(device.kind()).backend.load()->open(device.index());
  } catch (const std::exception& error) {
    refuse(device, error.what());
  }
  static std::array<std::once_flag, device_kinds.size()> started;
  std::call_once(started.at(static_cast<std::size_t>(device.kind())), &shut_down_at_exit);
  log(LogLevel::info, text("new stream on ", to_string(device), ": ", status.description));
  return queue;
}

void shut_down_modules() {
  for (const Kind kind : device_kinds) {
    if (abi::Backend* backend = slot(kind).backend) backend->shut_down();
  }
}

}  // namespace detail

std::vector<DeviceStatus> device_report() {
  std::vector<DeviceStatus> report;
  for (const Device::Kind kind : detail::device_kinds) {
    const std::vector<DeviceStatus>& found = detail::module_for(kind).devices;
    report.insert(report.end(), found.begin(), found.end());
  }
  return report;
}

}  // namespace serrate
