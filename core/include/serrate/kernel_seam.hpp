// What <serrate/kernel.hpp> needs of the library to run a user's kernel. Use that header instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "serrate/array.hpp"
#include "serrate/histogram.hpp"

namespace serrate::kernel::seam {

/// A kernel's fault is two numbers of three pieces each. A piece has the row above it in its word,
/// so an atomic minimum on each word leaves the fault of the lowest row.
struct Fault {
  static constexpr int pieces = 3;
  static constexpr int piece_bits = 22;
  /// In place of the length of a list.
  static constexpr Index missing_value = -1;
  static constexpr Index exception = -2;
  /// The index is then the number of items that the row has given the second time.
  static constexpr Index other_length = -3;

  /// The pieces of the index, and then those of the length. `INT64_MAX` if there is no fault.
  std::int64_t words[2 * pieces];
};

/// One run of a kernel, on its stream's worker. Addresses are in the device's memory.
class Session {
 public:
  Index rows = 0;
  /// In the order of a walk of the type: a list's offsets or an option's flags before its content.
  std::span<const void* const> inputs;
  std::span<void* const> outputs;
  Fault* fault = nullptr;

  /// Memory for the work that this run queues.
  virtual void* scratch(std::size_t bytes) = 0;
  /// On a CPU, queues calls of `body` for ranges that cover the items.
  virtual void loop(Index items, std::function<void(Index first, Index last)> body) = 0;
  /// On a GPU, tells of a launch on the native stream.
  virtual void launched(Index items) = 0;

 protected:
  ~Session() = default;
};

struct Signature {
  const char* name;
  Type row;
  /// Numbers, records and options.
  Type result;
  /// Whether there is one result, and not one for each row.
  bool reduces;
};

/// The vendor's stream behind this thread's current one, or null for a CPU.
[[nodiscard]] void* native_stream(Device device);

/// Starts `run` on the rows of `array`. Does not wait.
/// @throws TypeError, FieldNotFoundError if they are not of the signature's type.
[[nodiscard]] Array start(const Array& array, const Signature& signature,
                          std::function<void(Session&)> run, CallSite where);

/// As `start`, for a list of results in each row. `run` is first called with no offsets, and its
/// one output is the lists' lengths. It is then called with their offsets, and gives their items.
[[nodiscard]] Array start_lists(const Array& array, const Signature& signature,
                                std::function<void(Session&, const Index* offsets)> run,
                                CallSite where);

/// As `start`, for one result in each of the `bins`. `run` is given their ascending edges.
/// @throws ValueError if the bins have neither a range nor edges, and as `histogram` does.
[[nodiscard]] Histogram start_histogram(const Array& array, const Signature& signature,
                                        const Bins& bins,
                                        std::function<void(Session&, const double* edges)> run,
                                        CallSite where);

/// Waits for the started work of every stream, so that none of it outlasts the program's Kokkos.
void finish_all() noexcept;

}  // namespace serrate::kernel::seam
