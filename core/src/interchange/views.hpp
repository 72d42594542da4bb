// What the two directions of the exchange with Kokkos share.
#pragma once

#include "array/operation.hpp"

namespace serrate::detail {

/// @throws DeviceError, for the current operation, unless `array` is on `device`.
inline void require_device_of_space(const Array& array, Device device) {
  if (array.device() == device) return;
  fail(ErrorKind::device,
       text("the array is on ", to_string(array.device()), ", and the execution space on ",
            to_string(device)),
       "move the array with to_backend");
}

/// The vendor's handle of a GPU's stream, or null.
void* vendor_stream(const StreamState& stream);

/// Submits `request`, and waits until a GPU has been given all the stream's work and its checks are
/// settled, or until a CPU has done that work. Gives the end of the request.
std::shared_ptr<Completion> hand_over(StreamState& stream, Request request, const char* caller,
                                      CallSite where);

}  // namespace serrate::detail
