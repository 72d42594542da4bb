// The hand-written queries on CPU threads. Each block of events packs its own results.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "queries.hpp"

namespace serrate::bench {
namespace {

using Columns = std::array<std::vector<float>, 2>;

template <class Query>
std::int64_t run(const Events& events, const float** columns) {
  constexpr std::int64_t block_events = 4096;
  const std::int64_t blocks = (events.count + block_events - 1) / block_events;
  static Columns sparse;
  static Columns dense;
  for (int c = 0; c < Query::columns; ++c) {
    sparse[c].resize(events.count);
    dense[c].resize(events.count);
    columns[c] = Query::drops_events ? dense[c].data() : sparse[c].data();
  }

  std::vector<std::int64_t> offsets(blocks + 1);
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t block = 0; block < blocks; ++block) {
    const std::int64_t first = block * block_events;
    std::int64_t next = first;
    for (std::int64_t event = first; event < std::min(first + block_events, events.count);
         ++event) {
      const Row row = Query::of(events, event);
      if (Query::drops_events && std::isnan(row.first)) continue;
      if constexpr (Query::columns > 1) sparse[1][next] = row.second;
      sparse[0][next++] = row.first;
    }
    offsets[block + 1] = next - first;
  }
  if (!Query::drops_events) return events.count;

  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
#pragma omp parallel for
  for (std::int64_t block = 0; block < blocks; ++block) {
    for (int c = 0; c < Query::columns; ++c) {
      std::copy_n(sparse[c].data() + block * block_events, offsets[block + 1] - offsets[block],
                  dense[c].data() + offsets[block]);
    }
  }
  return offsets.back();
}

}  // namespace
}  // namespace serrate::bench

const void* handwritten_share(const void* data, std::int64_t /*bytes*/) { return data; }

std::int64_t handwritten_run(const char* query, const serrate::bench::Events* events,
                             const float** columns) {
  using namespace serrate::bench;
  return with_query(query, [&]<class Query>(Query) { return run<Query>(*events, columns); });
}
