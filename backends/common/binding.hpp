// The seam between a backend's runtime code, which any compiler builds, and its kernels.
#pragma once

#include <cstddef>

#include "serrate/abi/backend.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::backend {

/// The backend's kernel launcher, defined in its `executor.hpp`.
class Executor;

/// Defined in `bind.hpp`, and instantiated for each job in one file of `bind/`.
template <class Job>
struct Bound {
  static std::size_t workspace(const Job& job);
  static void run(const Executor& executor, const char* name, const Job& job, void* workspace);
};

std::size_t workspace_bytes(const abi::Launch& launch);
void run(const Executor& executor, const char* name, const abi::Launch& launch, void* workspace);

}  // namespace serrate::backend

/// Defines the one symbol that a module exports.
#define SERRATE_EXPORT_BACKEND(Type)                                                            \
  extern "C" __attribute__((visibility("default"))) const serrate::abi::Module serrate_module { \
    serrate::abi::interface_version, SERRATE_VERSION,                                           \
        [](serrate::abi::Counters& counters) -> serrate::abi::Backend* {                        \
          return new Type(counters);                                                            \
        }                                                                                       \
  }
