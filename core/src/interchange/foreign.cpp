#include "interchange/foreign.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>

#include "support/access.hpp"

namespace serrate::detail {
namespace {

bool are_zero_or_one(const void* data, Index count) {
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  return std::all_of(bytes, bytes + count, [](std::uint8_t byte) { return byte <= 1; });
}

/// Kernels rely on a boolean being 0 or 1, which a view of other bytes need not be.
void require_zero_or_one(const Buffer& booleans) {
  const Column bytes = cast(stored({booleans.memory, DType::uint8, booleans.size}), DType::int64);
  require(bytes > 1, [=](Probe& at) {
    return ErrorFacts{.cause = text("the boolean at position ", at.position(), " is the byte ",
                                    at(bytes), ", not 0 or 1"),
                      .value = at(bytes)};
  });
}

}  // namespace

void require_sharing(const StreamState& stream) {
  const abi::Interop* interop = stream.queue()->interop();
  const std::string problem = interop != nullptr ? interop->problem() : "";
  if (problem.empty()) return;
  fail(ErrorKind::device, text("memory on ", to_string(stream.device()),
                               " cannot be shared with another library: ", problem));
}

Column foreign_column(const void* data, DType dtype, Index count,
                      const std::shared_ptr<const void>& owner) {
  const Operation& operation = Operation::current();
  StreamState& stream = operation.stream();
  const bool is_on_host = stream.device() == Device();
  if (count == 0 || !owner) return operation.copy_in(data, dtype, count);
  if (is_on_host &&
      (!is_aligned(data, dtype) || (dtype == DType::boolean && !are_zero_or_one(data, count)))) {
    return operation.copy_in(data, dtype, count);
  }
  if (!is_aligned(data, dtype))
    fail(ErrorKind::value, text("a buffer is not aligned for ", to_string(dtype)));
  const Buffer buffer{std::shared_ptr<void>(owner, const_cast<void*>(data)), dtype, count};
  stream.take_in(std::min(static_cast<Index>(buffer.bytes()), stream.pending_intake()));
  const Buffer borrowed = stream.mailbox().borrow(buffer);
  if (!is_on_host && dtype == DType::boolean) require_zero_or_one(borrowed);
  return stored(borrowed);
}

Layout computed_items(const Operation& operation, const char* reader, CallSite where) {
  const Array array = operation.finish(operation[0]);
  static_cast<void>(array.size(where));
  return as_lists(unwrap(read_in_place({&Access::state(array), 1}, reader, where)[0]).content)
      ->content;
}

std::shared_ptr<const std::vector<Buffer>> lend(const Operation& operation,
                                                std::span<const Column> columns, const char* reader,
                                                CallSite where) {
  StreamState& stream = operation.stream();
  require_sharing(stream);
  EndedLoans& ended = stream.memory().ended_loans();
  if (ended.exceed(stream.pending_intake())) {
    const CallerWait counted(reader, where);
    ended.reclaim();
  }
  std::vector<ArrayPtr> arrays;
  for (const Column& column : columns)
    arrays.push_back(Access::state(operation.finish(as_array(make_leaf(column)))));
  const auto buffers = std::make_shared<std::vector<Buffer>>();
  for (const Layout& layout : read_in_place(arrays, reader, where))
    buffers->push_back(as_lists(layout)->content.as<Leaf>()->values.node()->buffer);
  if (stream.queue()->interop() == nullptr) return buffers;
  Index bytes = 0;
  for (const Buffer& buffer : *buffers) bytes += static_cast<Index>(buffer.bytes());
  return {buffers.get(),
          [&ended, queue = stream.queue(), held = buffers, bytes](const void*) mutable {
            ended.add(std::move(queue), std::move(held), bytes);
          }};
}

Device device_from_code(std::int32_t type, std::int64_t id) {
  const auto index = static_cast<int>(std::clamp<std::int64_t>(id, -1, INT32_MAX));
  switch (type) {
    case kDLCPU:
    case kDLCUDAHost:
    case kDLROCMHost: return {};
    case kDLCUDA:
    case kDLCUDAManaged: return Device(Device::Kind::cuda, index);
    case kDLROCM: return Device(Device::Kind::hip, index);
    default:
      fail(ErrorKind::not_implemented, text("serrate does not support the device type ", type),
           "move the data to the CPU first");
  }
}

std::int32_t code_of(Device device) {
  switch (device.kind()) {
    case Device::Kind::cuda: return kDLCUDA;
    case Device::Kind::hip: return kDLROCM;
    case Device::Kind::cpu: break;
  }
  return kDLCPU;
}

}  // namespace serrate::detail
