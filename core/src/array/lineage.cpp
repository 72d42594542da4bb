#include "array/lineage.hpp"

#include <utility>

#include "support/text.hpp"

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
  if (!added.rows || (provenance_.rows && !provenance_.rows.is(added.rows))) has_mixed_rows_ = true;
  // A column can be computed only by its own stream.
  if (provenance_.rows || !added.rows || operand.stream.get() != &stream) return;
  provenance_.rows = added.rows;
  subject_ = layout;
}

void Lineage::begin(std::vector<FileRows> places) {
  Index rows = 0;
  for (const FileRows& place : places) rows += place.count;
  provenance_ = {std::make_shared<const std::vector<FileRows>>(std::move(places)), iota(rows)};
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
                          ((keeps_to_rows && !has_mixed_rows_) || has_chosen_rows_);
  return {provenance_.chunk, keeps_rows ? rows : Column()};
}

void Lineage::locate(ErrorFacts& facts, std::optional<Index> row) const {
  if (!provenance_.chunk) return;
  const std::vector<FileRows>& places = *provenance_.chunk;
  if (!row && places.size() > 1) {
    facts.hint += text(facts.hint.empty() ? "" : "; ", joined_chunk_hint, places.front().first,
                       " of ", places.front().file, " to ",
                       places.back().first + places.back().count - 1, " of ", places.back().file);
    return;
  }
  auto place = places.begin();
  for (; row && *row >= place->count && place + 1 != places.end(); ++place) *row -= place->count;
  facts.file = place->file;
  facts.chunk_rows = {place->first, place->first + place->count};
  if (row) facts.row = place->first + *row;
}

Explanation Lineage::locating(const Column& fault, Explanation explain) const {
  if (!provenance_.chunk) return explain;
  const bool has_items =
      provenance_.rows && !fault.is_uniform() && (!has_mixed_rows_ || has_chosen_rows_);
  return [*this, has_items, size = fault.size(), explain = std::move(explain)](Probe& at) {
    ErrorFacts facts = explain(at);
    const bool is_of_lists = facts.list == at.position();
    locate(facts,
           has_items ? find_row(at, size, is_of_lists, provenance_.rows, subject_) : std::nullopt);
    return facts;
  };
}

}  // namespace serrate::detail
