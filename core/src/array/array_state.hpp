// What an Array stands for, and how it is started, moved and read.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "array/provenance.hpp"
#include "layout/layout.hpp"
#include "stream/result_state.hpp"
#include "stream/stream_state.hpp"

namespace serrate::detail {

/// An array as one stream sees it.
struct Contents {
  /// Always of length 1: an array of `n` items is one regular list of `n`, so that axis 0 is
  /// handled like any other and a single value needs no special case.
  Layout layout;
  VerdictPtr verdict;
  /// The operations in the longest chain behind it that no worker has been given.
  int depth = 0;
  /// The stream's intake when the oldest of those was called.
  Index since = INT64_MAX;
  /// The oldest open verdict behind it. A caller that stays ahead of the worker never finds the
  /// newest one settled, and learns of a failure from this one.
  VerdictPtr watched{};
};

/// How an array depends on memory that another library has lent, and may write to later.
enum class Loan : std::uint8_t {
  none,
  moved,  // Only through a move between devices, which reads it some time after the call.
  shared,
};

struct ArrayState {
  const std::shared_ptr<StreamState> stream;
  /// Set once, before the array is handed out.
  Provenance provenance;
  Loan loan = Loan::none;
  /// Whether the array is small, and a histogram or made of one. Set once, likewise.
  bool is_tally = false;
  /// See `serrate::is_edges`. Set once, before the array is handed out.
  bool is_edges = false;

  std::mutex mutex;
  Contents contents;
  std::optional<Started> started;
  /// A small result keeps what was read, so that it is copied once.
  std::optional<Layout> on_host;
  /// The views that other streams of the device have of it, by their ids.
  std::vector<std::pair<std::uint64_t, Contents>> shared;

  ArrayState(std::shared_ptr<StreamState> owner, Contents initial)
      : stream(std::move(owner)), contents(std::move(initial)) {}

  [[nodiscard]] Contents snapshot() {
    const std::scoped_lock lock(mutex);
    return contents;
  }
  [[nodiscard]] Layout layout() {
    const std::scoped_lock lock(mutex);
    return contents.layout;
  }
};

using ArrayPtr = std::shared_ptr<ArrayState>;

/// Whether a layout is a single value, or a few numbers in regular dimensions of known sizes.
bool is_small(const Layout& layout);

/// Gives the arrays to their workers, unless they have them. Does not wait.
std::vector<Started> start(std::span<const ArrayPtr> arrays);

/// The array as an operand on `stream`, which belongs to its device. If too much is pending behind
/// it, that is started first.
Contents operand_on(const ArrayPtr& array, StreamState& stream);

/// Whether the array has not been started, and has columns that are read only when they are needed.
bool is_lazy(ArrayState& array);

/// The array on a stream of any device. It is started, apart from its lazy columns, and the copy is
/// made when it is needed.
Contents transfer(const ArrayPtr& array, StreamState& to);

/// Whether the array can be read without its worker.
bool is_readable(ArrayState& array);

/// Waits for the arrays, and gives their layouts in host memory with every size known.
/// @throws Error the earliest that they depend on.
std::vector<Layout> read(std::span<const ArrayPtr> arrays, const char* reader, CallSite where);
Layout read(const Array& array, const char* reader, CallSite where);

/// Whether what `read` gives may lie in lent memory, since a read on the CPU copies nothing.
inline bool is_read_in_loan(const ArrayState& array) {
  return array.loan == Loan::shared && array.stream->device() == Device();
}

/// Marks a new array as one that shares another library's memory.
Array borrowing(Array array);

/// As `read`, but the buffers stay on the array's device, where any stream may now use them.
std::vector<Layout> read_in_place(std::span<const ArrayPtr> arrays, const char* reader,
                                  CallSite where);

/// Waits until `sizes`, which belong to the array, have their values, if any depends on the data.
void read_sizes(const ArrayPtr& array, std::vector<Size> sizes, const char* reader, CallSite where);

}  // namespace serrate::detail
