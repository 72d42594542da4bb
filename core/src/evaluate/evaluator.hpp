// Evaluates a stream's graph on its worker, and decides what is fused and what is kept.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "evaluate/journal.hpp"
#include "evaluate/launcher.hpp"
#include "evaluate/lowering.hpp"
#include "graph/column.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::detail {

struct Routine;

class Evaluator {
 public:
  /// A boolean column whose lowest true position goes to the error channel.
  struct Fault {
    Column column;
    int number;
  };

  explicit Evaluator(Launcher& launcher) : launcher_(&launcher) {}

  [[nodiscard]] Launcher& launcher() const { return *launcher_; }

  /// May wait for the device.
  Index resolve(const Size& size);

  /// Gives the columns buffers and runs the checks, with one kernel for those of one size.
  void materialize(std::span<const Column> columns, std::span<const Fault> faults = {});

  /// The column in memory, in its own dtype.
  const Buffer& buffer(const Column& column);
  /// The same for positions, which may be held as int32.
  const Buffer& positions(const Column& column);

  /// Evaluates the primitives and sizes that a fused kernel for `column` would read.
  void prepare(const Column& column);
  /// Whether that needs no primitive and no wait.
  bool is_within_reach(const Column& column);
  bool is_within_reach(const Size& size);

  // For primitives.

  /// A program that stages the column. Nothing may be evaluated between this and its launch.
  abi::Program stage(const Column& column);
  /// Null unless the column is in memory, in its own dtype.
  [[nodiscard]] static const void* address_if_stored(const Column& column);
  /// Stores `values` in `to`: in order, or at `positions`.
  void write(const Column& values, const Column& positions, const Buffer& to);
  Buffer allocate(const Node& node) { return allocate(node, node.dtype); }
  Buffer allocate(const Node& node, DType dtype);
  void launch(const Node& node, const abi::Launch& job);

  // For schedules and batches.

  /// A number that no node's `visited` has.
  std::uint64_t new_walk() { return ++walks_; }
  /// Gives a node its value, and lets go of what led to it.
  static void finish(Node& node, Buffer buffer);
  /// Whether a pending node is only a part of another's buffer.
  static bool is_view(const Node& node);
  /// Finishes it if so.
  static bool try_view(Node& node);
  /// Every primitive and size that the roots reach must have been evaluated. If the program does
  /// not fit, `part` is set to an expression that would best be computed first.
  std::optional<abi::Program> compile(std::span<const Root> roots, Index items, int max_slots,
                                      Column* part);

  /// Those of the last few schedules, the latest first.
  std::vector<std::shared_ptr<const Routine>> routines;
  /// While there is one, it is told of every launch.
  std::shared_ptr<Journal> journal;

 private:
  struct Plan {
    Index items;
    std::uint64_t walk;
    /// Expressions that are better computed once, into memory.
    std::vector<Column> kept{};
  };

  void prepare(std::span<const Root> roots, Index items);
  void visit(const NodePtr& node, Plan& plan, bool may_keep);
  bool is_better_kept(Node& node, const Plan& plan);
  Index cost(Node& node, std::uint64_t walk);
  bool is_within_reach(Node& node);
  void schedule_if_wide(std::span<const Column> columns, std::span<const Fault> faults);

  void evaluate_primitive(const NodePtr& node);
  void run_map(std::vector<Root> roots, Index items);

  Launcher* launcher_;
  std::uint64_t walks_ = 0;
  /// Whether a call is under way whose graph has been looked at as a whole.
  bool is_surveyed_ = false;
};

}  // namespace serrate::detail
