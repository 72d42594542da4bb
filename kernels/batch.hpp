// Sharing one launch among the jobs of a table.
#pragma once

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

/// Numbers the tiles of a batch, for tiles of `Steps` steps. A job's tiles start at a number that
/// follows from its first step, so the core need not know the size of a tile. `Spare` more numbers
/// go to each job: 1 makes up for rounding, and a tile that lies beyond its job does nothing.
template <class Job, Index Steps, Index Spare = 1>
struct BatchTiles {
  abi::Batch<Job> batch;

  SERRATE_INLINE Index count() const { return batch.steps / Steps + Spare * batch.count; }
  SERRATE_INLINE Index first_of(int job) const {
    return batch.entries[job].first_step / Steps + Spare * job;
  }

  struct Found {
    int number;
    const Job* job;
    /// Counted from the job's first.
    Index tile;
  };

  SERRATE_INLINE Found operator[](Index tile) const {
    int low = 0;
    for (int size = batch.count; size > 1; size -= size / 2) {
      low += first_of(low + size / 2) <= tile ? size / 2 : 0;
    }
    return {low, &batch.entries[low].job, tile - first_of(low)};
  }
};

}  // namespace serrate::kernels
