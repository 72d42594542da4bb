// What a schedule did, kept for the next graph of the same shape. A loop that builds its graph
// afresh in every step, or replays a plan, is then planned and compiled only once.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "evaluate/batches.hpp"
#include "evaluate/relocatable.hpp"
#include "evaluate/survey.hpp"

namespace serrate::detail {

struct Action {
  enum class Kind : std::uint8_t {
    evaluate,  // Puts each node in memory, on demand.
    reduce,    // Runs as batches those of the reductions whose values are in memory.
    map,       // Stores the nodes, which have one length, with one program.
  };

  Kind kind;
  /// The nodes' places in the survey.
  std::vector<std::size_t> places{};
  std::unique_ptr<Relocatable> program{};
  /// The places that no later action names.
  std::vector<std::size_t> last_uses{};
};

struct Routine {
  std::vector<Action> actions{};
};

/// Carries out actions, and notes them.
class Performer {
 public:
  explicit Performer(Evaluator& evaluator) : evaluator_(&evaluator), maps_(evaluator) {}

  void perform(Action::Kind kind, std::span<const NodePtr> nodes);
  /// Launches the maps that are still queued.
  void flush() { maps_.flush(); }
  /// The actions so far.
  std::vector<Action> take_actions();

  /// Does again what was done for a survey of the same shape.
  void repeat(const Routine& routine, const Survey& survey);

 private:
  /// For the kinds other than `map`.
  void run(Action::Kind kind, std::span<const NodePtr> nodes);
  void perform_map(std::span<const NodePtr> nodes);
  Action& note(Action::Kind kind, std::span<const NodePtr> nodes);
  void reduce(std::span<const NodePtr> nodes);
  std::optional<abi::Program> compile(std::span<const Root> roots);

  Evaluator* evaluator_;
  MapQueue maps_;
  std::vector<Action> actions_;
};

}  // namespace serrate::detail
