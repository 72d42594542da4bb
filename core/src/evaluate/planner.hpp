// Decides how a request's graph becomes launches, by the passes of passes.hpp. What no pass takes
// is evaluated on demand, with each expression fused into its consumer.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "evaluate/passes.hpp"
#include "evaluate/shape_cache.hpp"
#include "graph/column.hpp"

namespace serrate::detail {

class Evaluator;
class Survey;
struct BlockPlan;
struct Routine;

/// Only its stream's worker uses a planner.
class Planner {
 public:
  explicit Planner(Evaluator& evaluator) : evaluator_(&evaluator) {}

  [[nodiscard]] const Passes& passes() const { return passes_; }

  /// Looks at a whole request before any of it runs: sends for its sources, and computes in blocks
  /// of rows what is worth that. `results` may be sizes. The faults need not have been checked.
  /// Gives the numbers of those that are now known to hold nowhere.
  std::vector<std::size_t> start(std::span<const Column> results, std::span<const Column> faults);

  /// If the graph is wide, puts the first `results` of `columns` in memory, and of the other
  /// columns all that a fused kernel could not compute. Any checks behind them must have passed.
  void batch(std::span<const Column> columns, std::size_t results);

  /// Takes up the passes for the next request.
  void use(Passes passes) { passes_ = passes; }

 private:
  std::vector<std::size_t> try_blocks(const Survey& survey, std::span<const Column> columns,
                                      std::size_t results);
  /// `make()` gives the plan, if the cache has none of this shape.
  template <class Plan, class Make>
  std::shared_ptr<Plan> cached(ShapeCache<Plan>& cache, Shape shape, const Make& make);

  Evaluator* evaluator_;
  Passes passes_;
  ShapeCache<BlockPlan> block_plans_;
  ShapeCache<const Routine> routines_;
};

}  // namespace serrate::detail
