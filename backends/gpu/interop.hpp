// A GPU's stream as other libraries see it.
#pragma once

#include <cstdint>
#include <string>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

template <class Api>
class StreamInterop final : public abi::Interop {
 public:
  StreamInterop(int device, typename Api::Stream stream) : device_(device), stream_(stream) {}

  std::uintptr_t native_stream() const override {
    return reinterpret_cast<std::uintptr_t>(stream_);
  }

  void wait_for_native(const void* event) override {
    const typename Api::DeviceScope scope(device_);
    Api::wait_on_device(stream_, *static_cast<const typename Api::Event*>(event));
  }

  void finish_device() noexcept override {
    const typename Api::DeviceScope scope(device_);
    Api::finish_device();
  }

  std::string problem() const override { return Api::interop_problem(); }

 private:
  int device_;
  typename Api::Stream stream_;
};

}  // namespace serrate::backend
