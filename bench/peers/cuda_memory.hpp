// What the peers that are written in CUDA share.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>

namespace serrate::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Room for `count` values on the GPU, which is filled from `from` unless that is null.
template <class T>
std::shared_ptr<T> on_gpu(std::size_t count, const T* from = nullptr) {
  T* address = nullptr;
  check(cudaMalloc(&address, (count + 1) * sizeof(T)));
  if (from != nullptr) check(cudaMemcpy(address, from, count * sizeof(T), cudaMemcpyDefault));
  return {address, cudaFree};
}

}  // namespace serrate::bench
