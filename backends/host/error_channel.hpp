// The error channel of kernels that run on the CPU.
#pragma once

#include <array>
#include <utility>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

class AtomicErrorChannel final : public abi::ErrorChannel {
 public:
  AtomicErrorChannel() { positions_.fill(INT64_MAX); }

  abi::FaultRecord record() override { return {positions_.data(), raised_.data()}; }

  std::optional<Index> take(int fault) override {
    if (std::exchange(raised_.at(fault), 0) == 0) return std::nullopt;
    return std::exchange(positions_.at(fault), INT64_MAX);
  }

 private:
  std::array<Index, capacity> positions_{};
  std::array<std::int32_t, capacity> raised_{};
};

}  // namespace serrate::backend
