#include "evaluate/planner.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "evaluate/blocks/compiler.hpp"
#include "evaluate/blocks/narrowing.hpp"
#include "evaluate/blocks/run.hpp"
#include "evaluate/evaluator.hpp"
#include "evaluate/routine.hpp"
#include "evaluate/schedule.hpp"
#include "evaluate/survey.hpp"
#include "graph/source.hpp"
#include "graph/verify.hpp"

namespace serrate::detail {
namespace {

/// Adds what is asked of a graph to the graph's shape.
Shape asking(Shape shape, std::span<const Column> columns, std::size_t results, Passes passes) {
  for (const Column& column : columns)
    shape.push_back(column.node()->resolved ? SIZE_MAX : column.node()->place);
  shape.insert(shape.end(), {results, columns.size(), passes.enabled, passes.block_rows != 0});
  return shape;
}

/// A quick look, which spares small requests and regular arrays the search for a block plan.
bool may_suit_blocks(const Survey& survey, const abi::Costs& costs) {
  Index primitives = 0;
  Index longest = 0;
  bool is_jagged = false;
  for (const Node* node : survey.nodes()) {
    longest = std::max(longest, node->size.known_or(0));
    if (node->buffer) longest = std::max(longest, node->buffer.size);
    if (!is_pending(*node) || node->kind != Node::Kind::primitive) continue;
    if (node->primitive == Primitive::source) longest = INT64_MAX;
    if (!runs_in_blocks(*node) && node->primitive != Primitive::tally) continue;
    ++primitives;
    is_jagged = is_jagged || !node->inputs.back()->uniform;
  }
  return is_jagged && primitives >= costs.block_primitives && longest >= costs.block_items;
}

}  // namespace

template <class Plan, class Make>
std::shared_ptr<Plan> Planner::cached(ShapeCache<Plan>& cache, Shape shape, const Make& make) {
  if (!passes_.has(Pass::cache)) return make();
  std::shared_ptr<Plan> plan = cache.find(shape);
  if (!plan) cache.add(std::move(shape), plan = make());
  return plan;
}

std::vector<std::size_t> Planner::start(std::span<const Column> results,
                                        std::span<const Column> faults) {
  std::vector<Column> columns(results.begin(), results.end());
  columns.insert(columns.end(), faults.begin(), faults.end());
  // A wide graph of regular arrays is spared one of its walks.
  const auto follows_jagged = [](const Column& column) { return column.node()->follows_jagged; };
  if (!passes_.has(Pass::verify) && !evaluator_->journal && passes_.block_rows == 0 &&
      std::ranges::none_of(columns, follows_jagged))
    return {};
  const Survey survey(columns, evaluator_->new_walk());
  for (const Node* node : survey.nodes()) {
    const bool is_sourced =
        node->primitive == Primitive::source || node->primitive == Primitive::source_size;
    if (is_sourced && is_pending(*node)) source_of(*node).request(node->bits);
    if (passes_.has(Pass::verify)) verify(*node);
  }
  if (evaluator_->journal) evaluator_->journal->add_graph(survey.nodes());
  const bool suits =
      passes_.block_rows != 0 || may_suit_blocks(survey, evaluator_->launcher().traits().costs);
  if (!passes_.has(Pass::blocks) || !suits) return {};
  return try_blocks(survey, columns, results.size());
}

std::vector<std::size_t> Planner::try_blocks(const Survey& survey, std::span<const Column> columns,
                                             std::size_t results) {
  const abi::Traits& traits = evaluator_->launcher().traits();
  const bool explains = evaluator_->journal && evaluator_->journal->shows_graph();
  const auto make = [&] {
    RowGraph graph = RowWork(survey, columns, results).graph();
    if (graph.primitives < (passes_.block_rows != 0 ? 1 : traits.costs.block_primitives))
      return std::make_shared<BlockPlan>();
    if (passes_.has(Pass::narrow)) narrow(graph);
    return std::make_shared<BlockPlan>(
        compile_blocks(graph, traits, passes_.has(Pass::keep), explains));
  };
  const std::shared_ptr<BlockPlan> plan =
      explains ? make()
               : cached(block_plans_,
                        asking(survey.shape_without_lengths(), columns, results, passes_), make);
  try {
    if (!plan->steps.empty() && run_blocks(*evaluator_, *plan, survey, passes_.block_rows))
      return plan->faults;
  } catch (const std::logic_error&) {
    throw;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // Memory has run out, or a source has failed. Evaluating each result by itself tells which
    // results that affects.
  }
  return {};
}

void Planner::batch(std::span<const Column> columns, std::size_t results) {
  Survey survey(columns, evaluator_->new_walk());
  const bool is_wide =
      survey.is_wide(columns.first(results), evaluator_->launcher().traits().costs);
  if (!is_wide || (!passes_.has(Pass::batch) && !survey.is_huge())) return;
  if (const std::vector<Size> sizes = survey.open_sizes(); !sizes.empty()) {
    for (const Size& size : sizes) evaluator_->resolve(size);
    survey = Survey(columns, evaluator_->new_walk());
  }
  const Evaluator::Surveyed surveyed(*evaluator_);
  bool is_done = false;
  const auto routine = cached(routines_, asking(survey.shape(), columns, results, passes_), [&] {
    is_done = true;
    return std::make_shared<const Routine>(run_schedule(*evaluator_, survey, columns, results));
  });
  if (!is_done) Performer(*evaluator_).repeat(*routine, survey);
}

}  // namespace serrate::detail
