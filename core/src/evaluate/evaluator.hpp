// Evaluates a stream's graph on its worker: on demand, and for the passes of its planner.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "evaluate/journal.hpp"
#include "evaluate/launcher.hpp"
#include "evaluate/lowering.hpp"
#include "evaluate/planner.hpp"
#include "graph/column.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::detail {

class Evaluator {
 public:
  /// A boolean column whose lowest true position goes to the error channel.
  struct Fault {
    Column column;
    int number;
  };

  explicit Evaluator(Launcher& launcher) : launcher_(&launcher), planner_(*this) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  /// While one lasts, the graph that is evaluated has been looked at as a whole.
  class Surveyed {
   public:
    explicit Surveyed(Evaluator& evaluator)
        : flag_(&evaluator.is_surveyed_), before_(std::exchange(*flag_, true)) {}
    Surveyed(const Surveyed&) = delete;
    Surveyed& operator=(const Surveyed&) = delete;
    ~Surveyed() { *flag_ = before_; }

   private:
    bool* flag_;
    bool before_;
  };

  [[nodiscard]] Launcher& launcher() const { return *launcher_; }

  [[nodiscard]] Planner& planner() { return planner_; }

  /// May wait for the device.
  Index resolve(const Size& size);

  /// Gives the columns buffers and runs the checks, with one kernel for those of one size.
  void materialize(std::span<const Column> columns, std::span<const Fault> faults = {},
                   bool are_results = false);
  /// The same for a request's results. A small part of a long column gets memory of its own, so
  /// that keeping the part does not keep the column.
  void materialize_results(std::span<const Column> columns, std::span<const Fault> faults);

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
  /// The same, after making a prepared column a view if it can be one.
  [[nodiscard]] static const void* address_if_viewed(const Column& column);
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
  static void finish(Node& size, Index value);
  /// Whether a pending node is only a part of another's buffer.
  static bool is_view(const Node& node);
  /// Finishes a node that is such a view, and tells whether the node was one.
  static bool try_view(Node& node);
  /// Every primitive and size that the roots reach, but the `guide`, must have been evaluated. If
  /// the program does not fit, `part` is set to an expression that would best be computed first.
  std::optional<abi::Program> compile(std::span<const Root> roots, Index items, int max_slots,
                                      Column* part, const Node* guide = nullptr);

  /// While there is a journal, it is told of every launch.
  std::shared_ptr<Journal> journal;

 private:
  /// One walk under the roots of a program.
  struct Walk {
    Index items;
    std::uint64_t number;
    /// Where to note a primitive that is left pending, to guide the roots' map; or null.
    NodePtr* guide;
    /// Expressions that are better computed once, into memory.
    std::vector<Column> kept{};
  };

  void prepare(std::span<const Root> roots, Index items, NodePtr* guide = nullptr);
  void visit(const NodePtr& node, Walk& walk, bool may_keep);
  bool has_room_to_keep(const Node& node);
  bool try_carry(Node& node, const Walk& walk);
  bool is_better_kept(Node& node, const Walk& walk);
  Index cost(Node& node, std::uint64_t walk);
  bool is_within_reach(Node& node);
  void batch_if_wide(std::span<const Column> columns, std::span<const Fault> faults);

  void evaluate_primitive(const NodePtr& node);
  void run_map(std::vector<Root> roots, Index items, const NodePtr& guide = {});
  /// Nothing if the roots do not fit one program, and `part` is then as for `compile`.
  std::optional<abi::Launch> map_of(std::span<const Root> roots, Index items, const NodePtr& guide,
                                    Column* part);

  Launcher* launcher_;
  Planner planner_;
  std::uint64_t walks_ = 0;
  bool is_surveyed_ = false;
};

}  // namespace serrate::detail
