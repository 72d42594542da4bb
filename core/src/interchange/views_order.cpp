// Puts a Kokkos application's later work after a stream's.
//
// A GPU's stream can wait only for work that has been queued. So the caller waits until the worker
// has queued the work, as another stream's worker would, and the device does the rest. A wait on
// the device for a flag that the worker sets later would spare the caller that, but can deadlock:
// to load a kernel or to free memory, the driver may wait for every stream.
#include <algorithm>
#include <bit>
#include <iterator>
#include <unordered_set>

#include "device/counters.hpp"
#include "graph/primitives.hpp"
#include "interchange/views.hpp"
#include "layout/columns.hpp"
#include "serrate/view_seam.hpp"
#include "support/access.hpp"

namespace serrate::detail {
namespace {

/// Whether the column's buffer may turn out to be another's, or a part of it.
bool may_share_memory(const Column& column) {
  const Node& node = *column.node();
  return node.kind == Node::Kind::stored || node.kind == Node::Kind::shift ||
         node.kind == Node::Kind::fill || node.primitive == Primitive::imported;
}

/// The same values, with a copy of each column that may lie in lent memory.
ArrayPtr unshared(const ArrayPtr& array, const Origin& origin) {
  if (array->loan != Loan::shared) return array;
  const BuildScope scope(origin, array->stream->id());
  Contents contents = array->snapshot();
  bool has_copies = false;
  const auto own = [&](const Column& column, std::size_t /*number*/) {
    if (!may_share_memory(column)) return column;
    has_copies = true;
    return duplicate(column);
  };
  contents.layout =
      replace_parts(packed(contents.layout), own, [](const Size& size) { return size; });
  return has_copies ? std::make_shared<ArrayState>(array->stream, std::move(contents)) : array;
}

/// Starts the arrays together, and leaves none of them dependent on lent memory after that work.
void start_unshared(std::span<const ArrayPtr> arrays, const Origin& origin) {
  std::vector<ArrayPtr> own;
  for (const ArrayPtr& array : arrays) own.push_back(unshared(array, origin));
  start(own);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (own[i] == arrays[i]) continue;
    ArrayState& array = *arrays[i];
    const std::scoped_lock lock(array.mutex, own[i]->mutex);
    array.contents = own[i]->contents;
    array.started = own[i]->started;
    array.on_host.reset();
    array.shared.clear();
  }
}

}  // namespace

void* vendor_stream(const StreamState& stream) {
  const abi::Interop* interop = stream.queue()->interop();
  return interop != nullptr ? std::bit_cast<void*>(interop->native_stream()) : nullptr;
}

std::shared_ptr<Completion> hand_over(StreamState& stream, Request request, const char* caller,
                                      CallSite where) {
  const auto queued = request.queued = std::make_shared<Event>(stream.patience());
  stream.make_room();
  const Index readbacks = counters().size_readbacks;
  std::shared_ptr<Completion> completion = stream.submit(std::move(request));
  if (vendor_stream(stream) == nullptr) {
    const CallerWait counted(caller, where);
    queued->wait();
    completion->wait();
  } else {
    queued->wait();
    // If the worker has waited for the device meanwhile, so has the caller.
    if (counters().size_readbacks != readbacks) static_cast<void>(CallerWait(caller, where));
  }
  return completion;
}

}  // namespace serrate::detail

namespace serrate::kokkos::seam {

std::vector<void*> queue_all(Device device, std::span<const Array> arrays, CallSite where) {
  using namespace detail;
  constexpr const char* name = "kokkos::order_after";
  std::vector<std::shared_ptr<StreamState>> streams{StreamState::current(device)};
  std::vector<ArrayPtr> states;
  for (const Array& array : arrays) {
    const ArrayPtr& state = states.emplace_back(Access::state(array));
    // A GPU's worker reads the host's memory when it uploads.
    const bool may_read = array.device() == device || device == Device();
    if (may_read && std::ranges::count(streams, state->stream) == 0)
      streams.push_back(state->stream);
  }
  // `synchronize`, or a read of another, would start these when the Views have changed.
  for (const auto& stream : streams) {
    std::ranges::move(stream->unstarted_values().take(), std::back_inserter(states));
    std::ranges::move(stream->unstarted_tallies().take(), std::back_inserter(states));
  }
  std::unordered_set<ArrayPtr> seen;
  std::erase_if(states, [&](const ArrayPtr& state) { return !seen.insert(state).second; });
  start_unshared(states, {name, where});

  std::vector<void*> queued;
  for (const auto& stream : streams) {
    // A request without targets takes the pending checks along.
    const std::shared_ptr<Completion> completion = hand_over(*stream, {}, name, where);
    if (device == Device()) {
      completion->wait();
    } else {
      queued.push_back(vendor_stream(*stream));
    }
  }
  return queued;
}

}  // namespace serrate::kokkos::seam
