#pragma once

#include <array>
#include <concepts>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "serrate/async_result.hpp"
#include "serrate/stream.hpp"
#include "serrate/type.hpp"

namespace serrate {

namespace detail {
struct ArrayState;
}

class Slice;

/// Nested lists, records, missing values, strings and numbers on one device.
///
/// An array is a cheap immutable handle, which any thread may use. No operation on it waits for
/// the device. An error of type is thrown at once; an error in the data is thrown by each read of
/// a result that depends on it, and names the line that caused it.
class Array {
 public:
  /// An empty array of unknown type, on the CPU.
  Array();

  /// Does not wait, so a length that depends on the data is left open; see `read_type`.
  [[nodiscard]] Type type() const;

  /// The number of list dimensions above the numbers or records: 0 for a single value.
  [[nodiscard]] int ndim() const;

  /// The fields of the outermost records, if there are any.
  [[nodiscard]] std::vector<std::string> fields() const;

  [[nodiscard]] Device device() const;

  /// The outer length. If that depends on the data, this is a read.
  /// @throws TypeError for a single value.
  [[nodiscard]] Index size(CallSite where = Here::current()) const;

  /// Selects as Awkward Array does; see `Slice`.
  ///
  ///     jets["pt"]   jets[jets["pt"] > 30]   jets[{every, 0}]   jets[{Range{0, 10}, "pt"}]
  ///
  /// @throws IndexError at once for a slice that cannot fit the type, and at a read for an index
  /// that is out of range.
  [[nodiscard]] Array operator[](const Slice& slice) const;

 private:
  friend detail::Access;
  explicit Array(std::shared_ptr<detail::ArrayState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ArrayState> state_;
};

/// The type with every length filled in. If one depends on the data, this is a read.
[[nodiscard]] Type read_type(const Array& array, CallSite where = Here::current());

/// Starts computing `arrays` together, so that they can share kernels. Does not wait.
AsyncResult evaluate(std::span<const Array> arrays);

template <std::derived_from<Array>... Arrays>
AsyncResult evaluate(const Arrays&... arrays) {
  const std::array<Array, sizeof...(Arrays)> all{arrays...};
  return evaluate(std::span<const Array>(all));
}

/// Whether `array` has been computed or has failed. Starts it if nothing has; does not wait.
[[nodiscard]] bool is_ready(const Array& array);

/// Copies `array` to `device`, or shares it if it is there. Going to a GPU does not wait, and
/// going to the CPU is a read.
/// @throws DeviceError if the device cannot be used.
[[nodiscard]] Array to_backend(const Array& array, Device device, CallSite where = Here::current());

/// As `to_backend`, but never waits: the copy is started, and reading the result waits for it.
[[nodiscard]] Array to_backend_async(const Array& array, Device device,
                                     CallSite where = Here::current());

/// The same values in memory of their own, on the same device. A slice shares its array's memory
/// and so keeps all of it alive, which a copy of the slice does not.
///
/// Memory that another library has lent may be written as soon as this returns. For that, it waits
/// if `array` depends on such memory and is on a GPU or has yet to be computed.
[[nodiscard]] Array copy(const Array& array, CallSite where = Here::current());

/// Reads `arrays` together, and returns them on the CPU. Those of one stream cost one wait, and
/// the small ones among them one copy.
[[nodiscard]] std::vector<Array> to_host(std::span<const Array> arrays,
                                         CallSite where = Here::current());

/// `"cpu"`, `"cuda"` or `"hip"`.
[[nodiscard]] inline std::string_view backend(const Array& array) {
  return to_string(array.device().kind());
}

/// The first and last values that fit about `width` characters. Reads only those.
[[nodiscard]] std::string preview(const Array& array, int width = 60,
                                  CallSite where = Here::current());

/// Prints `preview(array)`.
std::ostream& operator<<(std::ostream& out, const Array& array);

}  // namespace serrate
