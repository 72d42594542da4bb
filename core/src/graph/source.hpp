// Columns that enter the graph from outside it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "graph/column.hpp"

namespace serrate::detail {

/// Data that is loaded only when a worker needs it. The source numbers its own parts.
class Source {
 public:
  Source();
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source();

  /// Spares the search of a layout in a process that reads nothing lazily.
  static bool any_exist();

  /// Starts to load a part, and does not block. A worker calls this for all the parts that a
  /// request needs before it fetches any.
  virtual void request(Index part) noexcept = 0;
  /// Waits, on a worker, for a part's values in host memory. What this throws is the failure of
  /// the results that depend on the part.
  virtual Buffer fetch(Index part) = 0;
  /// The same for a part that is a size.
  virtual Index fetch_size(Index part) = 0;
};

Column sourced(std::shared_ptr<Source> source, Index part, DType dtype, const Size& size);
Size sourced_size(std::shared_ptr<Source> source, Index part);

/// Whether `sourced` or `sourced_size` has made the node.
inline bool is_sourced(const NodeSpec& node) {
  return node.primitive == Primitive::source || node.primitive == Primitive::source_size;
}

/// The `Source` of a node that `sourced` or `sourced_size` has made.
Source& source_of(const Node& node);

/// A buffer in host memory, which is copied to the device when a worker needs it.
Column uploaded(const Buffer& buffer);

/// Buffers that one stream's worker leaves for another's.
struct Handover {
  /// Where the worker leaves each buffer.
  enum class Delivery : std::uint8_t { none, on_device, on_host };
  Delivery delivery = Delivery::none;

  /// The buffers hold their values from the fence on.
  std::vector<Buffer> buffers;
  std::shared_ptr<abi::Fence> fence;
};

/// Column `number` of what another stream has been asked for; `model` is that stream's column.
/// `size` is this stream's own name for its size, if there is one.
Column imported(const Column& model, std::shared_ptr<const Handover> from, std::size_t number,
                const std::optional<Size>& size = {});

}  // namespace serrate::detail
