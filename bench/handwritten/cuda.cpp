// The hand-written queries on an NVIDIA GPU: a thread for each event, and CUB to pack the results.
#include <cub/device/device_select.cuh>
#include <vector>

#include "../peers/cuda_memory.hpp"
#include "queries.hpp"

namespace serrate::bench {
namespace {

template <class Query>
__global__ void each_event(Events events, float* results) {
  const std::int64_t event = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (event >= events.count) return;
  const Row row = Query::of(events, event);
  results[event] = row.first;
  if constexpr (Query::columns > 1) results[events.count + event] = row.second;
}

struct IsKept {
  __device__ bool operator()(float value) const { return !isnan(value); }
};

/// Memory for two columns of results, made once so that it is not timed.
struct Room {
  explicit Room(std::int64_t count)
      : events(count), sparse(on_gpu<float>(2 * count)), dense(on_gpu<float>(2 * count)) {
    check(cudaMallocHost(&host, 2 * count * sizeof(float)));
    check(cudaMallocHost(&kept, sizeof *kept));
    check(pack(2));
    workspace = on_gpu<char>(workspace_bytes);
  }

  /// Both columns drop the same events, so they are packed as one.
  cudaError_t pack(int columns) {
    return cub::DeviceSelect::If(workspace.get(), workspace_bytes, sparse.get(), dense.get(), kept,
                                 columns * events, IsKept{});
  }

  std::int64_t events;
  std::shared_ptr<float> sparse;
  std::shared_ptr<float> dense;
  std::shared_ptr<char> workspace;
  std::size_t workspace_bytes = 0;
  float* host = nullptr;
  std::int64_t* kept = nullptr;
};

template <class Query>
std::int64_t run(Room& room, const Events& events, const float** columns) {
  constexpr int threads = 128;
  each_event<Query><<<(events.count + threads - 1) / threads, threads>>>(events, room.sparse.get());
  std::int64_t count = events.count;
  if (Query::drops_events) {
    check(room.pack(Query::columns));
    check(cudaStreamSynchronize(nullptr));
    count = *room.kept / Query::columns;
  }
  check(cudaMemcpy(room.host, (Query::drops_events ? room.dense : room.sparse).get(),
                   Query::columns * count * sizeof(float), cudaMemcpyDeviceToHost));
  for (int c = 0; c < Query::columns; ++c) columns[c] = room.host + c * count;
  return count;
}

}  // namespace
}  // namespace serrate::bench

const void* handwritten_share(const void* data, std::int64_t bytes) {
  static std::vector<std::shared_ptr<char>> copies;
  return copies.emplace_back(serrate::bench::on_gpu(bytes, static_cast<const char*>(data))).get();
}

std::int64_t handwritten_run(const char* query, const serrate::bench::Events* events,
                             const float** columns) {
  using namespace serrate::bench;
  static std::unique_ptr<Room> room;
  if (!room || room->events != events->count) room = std::make_unique<Room>(events->count);
  return with_query(query, [&]<class Query>(Query) { return run<Query>(*room, *events, columns); });
}
