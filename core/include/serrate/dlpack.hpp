// Exchange of rectangular arrays through DLPack, without a copy. The memory must not be written
// while either side uses it. DLPack's `dlpack/dlpack.h` defines the structures.
#pragma once

#include <cstdint>
#include <utility>

#include "serrate/array.hpp"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace serrate {

/// Takes over `tensor`, and calls its deleter after its last use or a failure. Does not wait: on a
/// GPU, the producer must first make the `native_handle` of the current stream wait for its work.
/// @throws NotImplementedError for a dtype or device that serrate lacks, and ValueError for a
/// malformed tensor.
[[nodiscard]] Array from_dlpack(DLManagedTensorVersioned* tensor, CallSite where = Here::current());
[[nodiscard]] Array from_dlpack(DLManagedTensor* tensor, CallSite where = Here::current());

/// A read-only tensor on the array's device, whose deleter the caller must call. This is a read,
/// so the tensor is ready for any stream and free of errors. After the deleter, serrate reuses the
/// memory only once the work then queued on the GPU has ended.
/// @throws TypeError for records and strings, and ValueError for lists that differ in length or a
/// missing value.
[[nodiscard]] DLManagedTensorVersioned* to_dlpack(const Array& array,
                                                  CallSite where = Here::current());

/// DLPack's type and number for a device, and the reverse.
[[nodiscard]] std::pair<std::int32_t, std::int32_t> to_dlpack_device(Device device);
[[nodiscard]] Device from_dlpack_device(std::int32_t type, std::int32_t id);

/// The `cudaStream_t` or `hipStream_t` behind a stream, or 0 for the CPU. Use it only to make the
/// stream wait: serrate's own work reaches it later than the calls that start it.
[[nodiscard]] std::uintptr_t native_handle(const Stream& stream);

}  // namespace serrate
