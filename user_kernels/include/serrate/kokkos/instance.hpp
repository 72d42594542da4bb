// An execution-space instance of the application's, as serrate sees it.
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

#include "serrate/kokkos/vendor.hpp"

namespace serrate::kokkos::internal {

/// Whether a launch on a host space has ended when it returns.
template <class Space>
inline constexpr bool is_synchronous = false;
#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool is_synchronous<Kokkos::Serial> = true;
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template <>
inline constexpr bool is_synchronous<Kokkos::OpenMP> = true;
#endif

/// A host space. The streams that its members take are null.
template <class Space>
struct Instance {
  static_assert(Kokkos::is_execution_space<Space>::value,
                "the first argument is an execution-space instance");
  static_assert(Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible,
                "serrate shares memory with host, CUDA and HIP execution spaces");
  using Memory = Kokkos::HostSpace;

  static Device device(const Space& /*space*/) { return {}; }
  static bool is_idle(const Space& /*space*/) { return true; }
  static void require_own(const Space& /*space*/, const void* /*address*/, CallSite /*where*/) {}

  static void order_before(const Space& space, void* /*stream*/) {
    if constexpr (!is_synchronous<Space>) space.fence();
  }
  /// The caller has waited for serrate.
  static void order_after(const Space& /*space*/, void* /*stream*/) {}
};

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

template <>
struct Instance<Vendor::Space> {
  using Space = Vendor::Space;
  using Memory = Vendor::Memory;

  static Device device(const Space& space) { return Vendor::device(space); }
  static bool is_idle(const Space& space) { return Vendor::is_idle(Vendor::stream(space)); }

  /// A View's type does not tell on which GPU it lies, nor what an unmanaged one was given.
  static void require_own(const Space& space, const void* address, CallSite where) {
    const Device own = device(space);
    const std::optional<int> owner = Vendor::owner_of(address);
    if (owner == own.index()) return;
    raise({.kind = ErrorKind::device,
           .cause = "the View's memory is " +
                    (owner ? "on " + to_string(Device(own.kind(), *owner)) : "on no GPU") +
                    ", and the execution space on " + to_string(own),
           .operation = "kokkos::from_view",
           .called_at = where});
  }

  static void order_before(const Space& space, void* stream) {
    Vendor::order(device(space), Vendor::stream(space), static_cast<Vendor::Stream>(stream));
  }
  static void order_after(const Space& space, void* stream) {
    Vendor::order(device(space), static_cast<Vendor::Stream>(stream), Vendor::stream(space));
  }
};

#endif

}  // namespace serrate::kokkos::internal
