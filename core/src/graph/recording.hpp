// A list of the nodes that a function makes, which gradients and plans work from. They cannot walk
// the graph itself, because the worker takes a node's inputs away once it has evaluated it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/column.hpp"

namespace serrate::detail {

struct ArrayState;
struct Check;

/// The ways in which a value can leave the graph, where no recording can follow it.
enum class Exit : std::uint8_t { read, length, transfer, gradient };

/// While one lasts, it is given every node that its thread makes. Recordings nest.
class Recording {
 public:
  static constexpr std::size_t none = SIZE_MAX;

  struct Entry {
    NodePtr node;
    std::shared_ptr<const void> payload;
    std::size_t first_input;
    std::size_t input_count;
  };

  Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  virtual ~Recording() { stop(); }

  /// The calling thread's recordings.
  static std::span<Recording* const> active();

  /// Each node is listed once, after its inputs. Only a node that is older than the recording, and
  /// is made again during it, may come after its readers.
  void add(const NodePtr& node, std::span<const NodePtr> inputs,
           std::shared_ptr<const void> payload);
  /// Lists nothing more.
  void stop();

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::span<const NodePtr> inputs_of(const Entry& entry) const {
    return std::span(inputs_).subspan(entry.first_input, entry.input_count);
  }
  /// The number of a node's entry, or `none`.
  [[nodiscard]] std::size_t find(const Node& node) const;

  /// Why the column must not leave the graph in this way, or null if it may.
  virtual const char* objection(const Column& column, Exit exit) = 0;
  virtual void note_check(const Check& /*check*/) {}
  virtual void note_operand(const std::shared_ptr<ArrayState>& /*array*/) {}
  virtual void note_result(const std::shared_ptr<ArrayState>& /*array*/) {}

 private:
  [[nodiscard]] std::size_t slot_of(const Node& node) const;

  std::vector<Entry> entries_;
  std::vector<NodePtr> inputs_;
  /// An open-addressed table of the entries' numbers, by their nodes' ids.
  std::vector<std::size_t> numbers_;
};

/// A node of its own with the same values, which nothing made before can depend on. `size` must
/// have the value of the column's.
Column stand_in(const Column& column, const Size& size, Node::Mark mark = Node::Mark::none);

}  // namespace serrate::detail
