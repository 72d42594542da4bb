// What <serrate/kokkos.hpp> needs of the library to exchange Views. Use that header instead.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "serrate/array.hpp"

namespace serrate::kokkos::seam {

/// Numbers in one device's memory.
struct Memory {
  const void* data = nullptr;
  DType dtype = DType::int64;
  std::vector<Index> shape{};
  /// In items. Memory that serrate lends has none, and its last dimension varies fastest.
  std::vector<Index> strides{};
  /// Keeps the numbers alive. serrate lets go of it on any thread, after its last use.
  std::shared_ptr<const void> owner{};
};

struct Field {
  std::string name;
  Memory values;
};

// These three share the memory, and do not wait. On a GPU, the caller must first make the current
// stream wait for the work that writes the memory.

[[nodiscard]] Array from_numbers(Device device, const Memory& values, CallSite where);
/// @throws ValueError if there are no fields, or they differ in length or repeat a name.
[[nodiscard]] Array from_fields(Device device, std::span<const Field> fields, CallSite where);
/// @throws DeviceError if `items` are on another device, and ValueError at a read for bad offsets.
[[nodiscard]] Array from_lists(Device device, const Memory& offsets, const Array& items,
                               CallSite where);

/// Columns of an array whose checks have passed.
struct Loan {
  std::vector<Memory> columns;
  /// The vendor's stream on which the columns' work has been queued, or null once a CPU has done
  /// that work. The stream must wait for the borrower's work before the owners are let go.
  void* stream = nullptr;
  /// Expires with serrate's stream, after which nothing holds the memory for the borrower's work.
  std::weak_ptr<const void> holder;
};

// These two raise the errors that the array depends on, and DeviceError if it is not on `device`.

/// One column, with `rank` dimensions.
[[nodiscard]] Loan lend_numbers(Device device, const Array& array, DType dtype, int rank,
                                CallSite where);
/// The offsets of the array's lists and, if there is a `dtype`, the numbers in those lists.
[[nodiscard]] Loan lend_lists(Device device, const Array& array, std::optional<DType> dtype,
                              CallSite where);

/// Starts `arrays`, which stop sharing other libraries' memory, and the single values and
/// histograms of the current stream. Returns once a GPU has been given all that work, with the
/// vendor's streams that hold it, or once a CPU has done the work.
[[nodiscard]] std::vector<void*> queue_all(Device device, std::span<const Array> arrays,
                                           CallSite where);

}  // namespace serrate::kokkos::seam
