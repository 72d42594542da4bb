// Carries an array's provenance through one operation.
#pragma once

#include <optional>

#include "array/array_state.hpp"

namespace serrate::detail {

/// It names a row only where it has followed the rows exactly, and otherwise the chunk's range.
class Lineage {
 public:
  /// Notes an operand, which the operation's `stream` sees as `layout`.
  void add(const ArrayState& operand, const Layout& layout, const StreamState& stream);

  /// Makes the operation's result a chunk.
  void begin(std::vector<FileRows> places);

  /// The rows of the operand `layout`, or no column if they are not the ones being followed.
  [[nodiscard]] Column rows_of(const Layout& layout) const {
    return subject_ == layout ? provenance_.rows : Column();
  }
  /// Notes that the operation goes on with these rows, or with unknown ones.
  void select(Column rows);

  /// Notes that the operation's results have a fixed size, however many rows it is given.
  void summarize() { summarizes_ = true; }
  [[nodiscard]] bool summarizes() const { return summarizes_; }

  /// `keeps_to_rows` is what the operation's `BuildScope` says.
  [[nodiscard]] Provenance of(const Layout& result, bool keeps_to_rows) const;

  /// Adds the file and its rows in the chunk, and the file's number for the chunk's `row`.
  void locate(ErrorFacts& facts, std::optional<Index> row = {}) const;
  /// An explanation that also gives the place in the file where `fault` holds.
  [[nodiscard]] Explanation locating(const Column& fault, Explanation explain) const;

 private:
  Provenance provenance_;
  bool has_several_chunks_ = false;
  bool has_chosen_rows_ = false;
  /// Whether the operands' items at one position may stem from different rows.
  bool has_mixed_rows_ = false;
  bool summarizes_ = false;
  /// The operand whose outer items are the rows.
  std::optional<Layout> subject_;
};

}  // namespace serrate::detail
