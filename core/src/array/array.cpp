#include "serrate/array.hpp"

#include <algorithm>

#include "array/array_state.hpp"
#include "array/operation.hpp"
#include "device/counters.hpp"
#include "graph/primitives.hpp"
#include "graph/recording.hpp"
#include "layout/columns.hpp"
#include "layout/describe.hpp"
#include "serrate/missing.hpp"
#include "support/access.hpp"

namespace serrate {
namespace {

using namespace detail;

std::vector<ArrayPtr> states_of(std::span<const Array> arrays) {
  std::vector<ArrayPtr> states;
  for (const Array& array : arrays) states.push_back(Access::state(array));
  return states;
}

/// What the arrays take once they are computed. A column of unknown length is guessed to be as
/// large as the memory in use, up to a small part of what may be held.
Weight weight_of(std::span<const ArrayPtr> arrays) {
  Weight weight;
  std::vector<Column> columns;
  std::vector<Size> sizes;
  for (const ArrayPtr& array : arrays) {
    weight.allowed = std::min(weight.allowed, 4 * array->stream->pending_intake());
    list_parts(array->layout(), columns, sizes);
  }
  const Index guess = std::min(counters().bytes_in_use.load(), weight.allowed / 16);
  for (const Column& column : columns) {
    const Size& size = column.size();
    const Index bytes =
        size.is_known() ? DeviceMemory::bytes_for(column.dtype(), size.resolved()) : guess;
    weight.bytes += std::min(bytes, weight.allowed);
  }
  return weight;
}

Array empty_array() {
  const Operation operation("Array", {}, Device());
  return operation.finish(as_array(make_unknown(0)));
}

std::vector<Array> read_to_host(std::span<const Array> arrays, const char* reader, CallSite where) {
  std::vector<Array> copies;
  for (const Layout& layout : read(states_of(arrays), reader, where)) {
    const Array& array = arrays[copies.size()];
    // Adopting its buffers again would wrap each in one more owner.
    if (array.device() == Device() && is_readable(*Access::state(array))) {
      copies.push_back(array);
      continue;
    }
    const Operation operation(reader, where, Device());
    Array adopted = operation.finish(replace_parts(
        layout,
        [&](const Column& column, std::size_t) { return operation.adopt(column.node()->buffer); },
        [](const Size& size) { return size; }));
    if (is_read_in_loan(*Access::state(array))) adopted = borrowing(std::move(adopted));
    copies.push_back(std::move(adopted));
  }
  return copies;
}

}  // namespace

Array::Array() : Array(empty_array()) {}

Type Array::type() const { return type_of(state_->layout(), false); }

int Array::ndim() const { return dimensions(state_->layout()); }

std::vector<std::string> Array::fields() const { return field_names(state_->layout()); }

Device Array::device() const { return state_->stream->device(); }

Index Array::size(CallSite where) const {
  const auto [layout, valid] = unwrap(state_->layout());
  const List* list = as_lists(layout);
  if (list == nullptr || (valid && to_list(is_missing(*this, where), where).as<bool>())) {
    raise({.kind = ErrorKind::type,
           .cause = text(list == nullptr ? "a single" : "a missing", " value of type ",
                         to_string(type()), " has no length"),
           .called_at = where});
  }
  read_sizes(state_, {list->segments.width()}, "len", where);
  return list->segments.width().resolved();
}

Type read_type(const Array& array, CallSite where) {
  const Layout layout = Access::state(array)->layout();
  read_sizes(Access::state(array), sizes_in_type(layout), "type", where);
  return type_of(layout, true);
}

AsyncResult evaluate(std::span<const Array> arrays) {
  const std::vector<ArrayPtr> states = states_of(arrays);
  std::vector<Started> work = start(states);
  return result_of(std::move(work), weight_of(states));
}

bool is_ready(const Array& array) {
  const ArrayPtr& state = Access::state(array);
  return is_readable(*state) || start({&state, 1})[0].completion->is_set();
}

std::vector<Array> to_host(std::span<const Array> arrays, CallSite where) {
  return read_to_host(arrays, "to_host", where);
}

Array copy(const Array& array, CallSite where) {
  const Operation operation("copy", where, array);
  const Layout source = packed(operation[0]);
  // The lender may write to its memory as soon as this returns, so the copy must be made by then.
  const bool is_urgent = Access::state(array)->loan != Loan::none && Recording::active().empty();
  const bool copies_here = is_urgent && array.device() == Device() && is_resident(source);
  const auto own = [&](const Column& column, std::size_t /*number*/) {
    if (!copies_here) return duplicate(column);
    const Buffer& buffer = column.node()->buffer;
    return operation.copy_in(buffer.data(), buffer.dtype, buffer.size);
  };
  Array result =
      operation.finish(replace_parts(source, own, [](const Size& size) { return size; }));
  if (!is_urgent) return result;
  const ArrayPtr& state = Access::state(result);
  state->loan = Loan::none;
  if (!copies_here) {
    const CallerWait counted("copy", where);
    start({&state, 1})[0].completion->wait();
  }
  return result;
}

Array to_backend_async(const Array& array, Device device, CallSite where) {
  const bool stays_lazy = is_lazy(*Access::state(array));
  if (device == array.device()) {
    if (!stays_lazy) evaluate(array);
    return array;
  }
  Operation operation("to_backend", where, device);
  Array moved = operation.finish(operation.bring(array));
  // The CPU's worker would sit waiting for the GPU, with other work behind it.
  if (device != Device() && !stays_lazy) evaluate(moved);
  return moved;
}

Array to_backend(const Array& array, Device device, CallSite where) {
  if (device == Device() && !is_lazy(*Access::state(array)))
    return read_to_host({&array, 1}, "to_backend", where)[0];
  return device == array.device() ? array : to_backend_async(array, device, where);
}

}  // namespace serrate
