#include "cub.hpp"

#include <algorithm>
#include <chrono>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "cuda_memory.hpp"

namespace serrate::bench {

double seconds_with_cub(CubOperation operation, std::span<const float> values,
                        std::span<const std::int64_t> offsets) {
  using Located = cub::KeyValuePair<int, float>;
  const auto items = static_cast<int>(values.size());
  const auto lists = static_cast<int>(offsets.size()) - 1;
  const auto input = on_gpu(values.size(), values.data());
  const auto bounds = on_gpu(offsets.size(), offsets.data());
  const auto numbers = on_gpu<float>(std::max(items, lists));
  const auto located = on_gpu<Located>(lists);

  std::size_t bytes = 0;
  const auto run = [&](void* workspace) {
    using Reduce = cub::DeviceSegmentedReduce;
    const float* from = input.get();
    const std::int64_t* starts = bounds.get();
    switch (operation) {
      case CubOperation::sum:
        return Reduce::Sum(workspace, bytes, from, numbers.get(), lists, starts, starts + 1);
      case CubOperation::max:
        return Reduce::Max(workspace, bytes, from, numbers.get(), lists, starts, starts + 1);
      case CubOperation::argmax:
        return Reduce::ArgMax(workspace, bytes, from, located.get(), lists, starts, starts + 1);
      default:
        return cub::DeviceSegmentedSort::StableSortKeys(workspace, bytes, from, numbers.get(),
                                                        items, lists, starts, starts + 1);
    }
  };
  check(run(nullptr));
  const auto workspace = on_gpu<char>(bytes);

  // A run of a tenth of a second is long enough to stand by itself.
  double least = INFINITY;
  for (int round = 0; round < 5 && (round == 0 || least < 0.1); ++round) {
    const auto start = std::chrono::steady_clock::now();
    check(run(workspace.get()));
    check(cudaStreamSynchronize(nullptr));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    least = std::min(least, taken.count());
  }
  return least;
}

}  // namespace serrate::bench
