#include "array/lineage.hpp"

#include <utility>

namespace serrate::detail {
namespace {

/// The row of the item at which a check of `size` items has failed. The size tells at which depth
/// of `subject` the check ran; if it fits several that disagree, no row is given.
std::optional<Index> find_row(Probe& at, const Size& size, bool is_of_lists, Column rows,
                              std::optional<Layout> subject) {
  std::optional<Index> found;
  if (subject) subject = as_lists(unwrap(*subject).content)->content;
  while (true) {
    const List* list = subject ? as_lists(unwrap(*subject).content) : nullptr;
    const bool is_innermost_item = found && is_of_lists && list == nullptr;
    if (rows.size().is(size) && !is_innermost_item) {
      const Index row = at(rows);
      if (row != found.value_or(row)) return std::nullopt;
      found = row;
    }
    if (list == nullptr) return found;
    rows = list->segments.spread(rows);
    subject = Layout(list->content);
  }
}

}  // namespace

void Lineage::add(const ArrayState& operand, const Layout& layout, const StreamState& stream) {
  const Provenance& added = operand.provenance;
  provenance_.is_summary = provenance_.is_summary || added.is_summary;
  if (!added.chunk || has_several_chunks_) return;
  if (provenance_.chunk && provenance_.chunk != added.chunk) {
    has_several_chunks_ = true;
    provenance_ = {};
    return;
  }
  provenance_.chunk = added.chunk;
  // A column can be computed only by its own stream.
  if (provenance_.rows || !added.rows || operand.stream.get() != &stream) return;
  provenance_.rows = added.rows;
  subject_ = layout;
}

void Lineage::begin(FileRows chunk) {
  provenance_ = {.rows = iota(chunk.count, chunk.first)};
  provenance_.chunk = std::make_shared<const FileRows>(std::move(chunk));
}

void Lineage::select(Column rows) {
  if (rows.is(provenance_.rows)) return;
  provenance_.rows = std::move(rows);
  subject_.reset();
  has_chosen_rows_ = true;
}

Provenance Lineage::of(const Layout& result, bool keeps_to_rows) const {
  if (!provenance_.chunk) return {.is_summary = provenance_.is_summary};
  if (!result.has_lists() || summarizes_) return {.is_summary = true};
  const List* items = as_lists(unwrap(result).content);
  const Column& rows = provenance_.rows;
  const bool keeps_rows = rows && items != nullptr && items->content.length().is(rows.size()) &&
                          (keeps_to_rows || has_chosen_rows_);
  return {provenance_.chunk, keeps_rows ? rows : Column()};
}

void Lineage::locate(ErrorFacts& facts) const {
  if (const auto& chunk = provenance_.chunk) {
    facts.file = chunk->file;
    facts.chunk_rows = {chunk->first, chunk->first + chunk->count};
  }
}

Explanation Lineage::locating(const Column& fault, Explanation explain) const {
  if (!provenance_.chunk) return explain;
  const bool has_items = provenance_.rows && !fault.is_uniform();
  return [*this, has_items, size = fault.size(), explain = std::move(explain)](Probe& at) {
    ErrorFacts facts = explain(at);
    locate(facts);
    if (has_items)
      facts.row = find_row(at, size, facts.list == at.position(), provenance_.rows, subject_);
    return facts;
  };
}

}  // namespace serrate::detail
