// Exchanges Views with a Kokkos application, without a copy. This header is optional, and needs
// Kokkos; SerrateKernels.cmake builds code that includes it.
//
//   const Array distances = serrate::kokkos::from_views(space, row_offsets, pair_distances);
//   const auto total = serrate::kokkos::to_view<double>(space, sum(distances, 1));
//   Kokkos::parallel_for(Kokkos::RangePolicy<>(space, 0, n), KOKKOS_LAMBDA(int i) { ... total(i)
//   });
//
// Each function takes the caller's execution-space instance first, and orders its work with that of
// serrate's current stream. On a GPU the order is made by events, and nothing is fenced.
#pragma once

#include <Kokkos_Core.hpp>

#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "serrate/kokkos/memory.hpp"

namespace serrate::kokkos {

/// The device on which `space` runs: the CPU, or one GPU.
template <class Space>
[[nodiscard]] Device device_of(const Space& space) {
  return internal::Instance<Space>::device(space);
}

/// Makes the work that serrate's current stream starts from now on wait for the work that `space`
/// has so far. The functions that take Views do so themselves; this one is for the Views that a
/// kernel of <serrate/kernel.hpp> captures. Does not wait.
/// @throws DeviceError if serrate cannot use the device, or `space` is capturing a graph.
template <class Space>
void order_before(const Space& space) {
  using Instance = internal::Instance<Space>;
  const Device device = device_of(space);
  Instance::order_before(space, kernel::seam::native_stream(device));
  internal::Keeper::instance().tidy(device, [&] { return Instance::is_idle(space); });
}

/// Lets `space` overwrite the Views that arrays share. It starts `results`, and makes the later
/// work of `space` wait for them and for all else that the current stream has started.
///
/// `results` must name every array that has been made from those Views and is still needed. They
/// keep their values: a column that they share with a View, such as the offsets of `lists * 2`, is
/// copied. This waits as `to_view` does, but leaves the errors to the reads of the results.
template <class Space>
void order_after(const Space& space, const std::vector<Array>& results = {},
                 CallSite where = Here::current()) {
  for (void* stream : seam::queue_all(device_of(space), results, where))
    internal::Instance<Space>::order_after(space, stream);
}

/// An array of the numbers in `values`, with a regular dimension for each of the View's. It shares
/// their memory, in any layout, and sees what `space` has written so far. Does not wait.
///
/// A managed View is kept alive while an array needs it. The View must not be written while one
/// does; see `order_after`.
/// @throws DeviceError if the View lies on another GPU than `space`, and as `order_before` does.
template <class Space, internal::AnyView Values>
[[nodiscard]] Array from_view(const Space& space, const Values& values,
                              CallSite where = Here::current()) {
  const seam::Memory memory = internal::memory_of(space, values, where);
  order_before(space);
  return seam::from_numbers(device_of(space), memory, where);
}

/// A name and a View, for `from_views`.
template <class Space>
class NamedView {
 public:
  template <internal::AnyView Values>
  NamedView(std::string name, const Values& values)
      : name_(std::move(name)), share_([values](const Space& space, CallSite where) {
          return internal::memory_of(space, values, where);
        }) {
    static_assert(internal::rank_of<Values> > 0, "a field has an item for each record");
  }

  [[nodiscard]] seam::Field share(const Space& space, CallSite where) const {
    return {name_, share_(space, where)};
  }

 private:
  std::string name_;
  std::function<seam::Memory(const Space&, CallSite)> share_;
};

/// The fields of records, as in `{{"x", x}, {"id", id}}`.
template <class Space>
using NamedViews = std::vector<NamedView<std::type_identity_t<Space>>>;

/// Records with a field for each View, which are shared as by `from_view`.
/// @throws ValueError if the Views differ in their first extent, or a name is repeated.
template <class Space>
[[nodiscard]] Array from_views(const Space& space, const NamedViews<Space>& fields,
                               CallSite where = Here::current()) {
  std::vector<seam::Field> shared;
  for (const NamedView<Space>& field : fields) shared.push_back(field.share(space, where));
  order_before(space);
  return seam::from_fields(device_of(space), shared, where);
}

/// Lists of `items`, of which list `i` runs from `offsets(i)` to `offsets(i + 1)`. Items after the
/// last list are left out. The offsets may be any integers, and are shared as by `from_view`.
/// @throws DeviceError if `items` are on another device. ValueError at a read, unless the offsets
/// start at 0, never fall, and stay within the items.
template <class Space, internal::AnyView Offsets>
[[nodiscard]] Array from_views(const Space& space, const Offsets& offsets, const Array& items,
                               CallSite where = Here::current()) {
  using Offset = typename Offsets::non_const_value_type;
  static_assert(std::is_integral_v<Offset> && !std::is_same_v<Offset, bool>,
                "the offsets must be integers");
  static_assert(internal::rank_of<Offsets> == 1, "the offsets must have one dimension");
  const seam::Memory memory = internal::memory_of(space, offsets, where);
  order_before(space);
  return seam::from_lists(device_of(space), memory, items, where);
}

/// Lists of numbers.
template <class Space, internal::AnyView Offsets, internal::AnyView Values>
[[nodiscard]] Array from_views(const Space& space, const Offsets& offsets, const Values& values,
                               CallSite where = Here::current()) {
  return from_views(space, offsets, from_view(space, values, where), where);
}

/// Lists of records.
template <class Space, internal::AnyView Offsets>
[[nodiscard]] Array from_views(const Space& space, const Offsets& offsets,
                               const NamedViews<Space>& fields, CallSite where = Here::current()) {
  return from_views(space, offsets, from_views(space, fields, where), where);
}

/// A read-only View of `T` in `LayoutRight`, in the memory of `Space`. Its copies and subviews keep
/// the memory alive, and like every View they must end before `Kokkos::finalize`. serrate uses the
/// memory again only after the work that the View's instance has at that end.
template <class Space, class T, int rank = 1>
using View = internal::LentView<Space, T, rank>;

/// A View of the array's numbers, which the later work of `space` can read.
///
/// On a CPU this waits for the array. On a GPU it waits until the stream's worker has queued the
/// array's work, and so for the device only if the worker needs a size or the verdict of a check.
/// @throws TypeError unless the array has `rank` dimensions of `T`, and DeviceError if it is on
/// another device. Error, the earliest that the array depends on: a ValueError if a value is
/// missing or lists differ in length.
template <Number T, int rank = 1, class Space>
[[nodiscard]] View<Space, T, rank> to_view(const Space& space, const Array& array,
                                           CallSite where = Here::current()) {
  const seam::Loan loan = seam::lend_numbers(device_of(space), array, dtype_of<T>, rank, where);
  internal::Instance<Space>::order_after(space, loan.stream);
  return internal::view_of<T, rank>(space, loan, 0);
}

/// List `i` runs from `values(offsets(i))` up to `values(offsets(i + 1))`.
template <class Space, class T>
struct Lists {
  View<Space, Index> offsets;
  View<Space, T> values;
};

/// Views of an array's lists of numbers. It waits and throws as `to_view` does.
template <Number T, class Space>
[[nodiscard]] Lists<Space, T> to_views(const Space& space, const Array& array,
                                       CallSite where = Here::current()) {
  const seam::Loan loan = seam::lend_lists(device_of(space), array, dtype_of<T>, where);
  internal::Instance<Space>::order_after(space, loan.stream);
  return {internal::view_of<Index, 1>(space, loan, 0), internal::view_of<T, 1>(space, loan, 1)};
}

/// Only the offsets, of lists of anything. `flatten(array)` has the items that they count.
template <class Space>
[[nodiscard]] View<Space, Index> to_offsets(const Space& space, const Array& array,
                                            CallSite where = Here::current()) {
  const seam::Loan loan = seam::lend_lists(device_of(space), array, std::nullopt, where);
  internal::Instance<Space>::order_after(space, loan.stream);
  return internal::view_of<Index, 1>(space, loan, 0);
}

/// Waits for all of serrate's started work, and frees the Views that only serrate has kept and no
/// array needs. `Kokkos::finalize` does the same.
inline void release_views() { internal::Keeper::instance().release(); }

}  // namespace serrate::kokkos
