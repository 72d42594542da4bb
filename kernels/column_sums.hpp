// Sums down the columns of matrices. Neighbouring threads read neighbouring columns, so nothing
// needs to be transposed.
#pragma once

#include "kernels/batch.hpp"

namespace serrate::kernels {

struct SumColumn {
  BatchTiles<abi::ColumnSums, 1, 0> results;

  SERRATE_INLINE void operator()(Index number) const {
    const auto found = results[number];
    if (found.job->lane == abi::Lane::f32) {
      sum<float>(*found.job, found.tile);
    } else {
      sum<double>(*found.job, found.tile);
    }
  }

  template <class T>
  SERRATE_INLINE static void sum(abi::ColumnSums job, Index result) {
    const Index matrix = result / job.columns;
    const T* item =
        static_cast<const T*>(job.values) + result + matrix * (job.rows - 1) * job.columns;
    // Several running sums keep several loads in flight.
    constexpr int ways = 8;
    double parts[ways] = {};
    Index row = 0;
    for (; row + ways <= job.rows; row += ways) {
      SERRATE_UNROLL
      for (int k = 0; k < ways; ++k) parts[k] += item[(row + k) * job.columns];
    }
    double total = 0;
    for (; row < job.rows; ++row) total += item[row * job.columns];
    SERRATE_UNROLL
    for (const double part : parts) total += part;
    static_cast<T*>(job.results)[result] = static_cast<T>(total);
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::ColumnSumsBatch> {
  static std::size_t workspace(const abi::ColumnSumsBatch& /*batch*/) { return 0; }

  static void run(const Launcher& launcher, const abi::ColumnSumsBatch& batch,
                  void* /*workspace*/) {
    launcher.items("serrate::column_sums", batch.steps, SumColumn{{batch}});
  }
};

}  // namespace serrate::kernels
