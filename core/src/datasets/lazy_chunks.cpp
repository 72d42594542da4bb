#include "datasets/lazy_chunks.hpp"

#include <algorithm>
#include <utility>

#include "array/operation.hpp"

namespace serrate::detail {
namespace {

/// Enough for the work on a chunk to outweigh the building and planning of that work.
constexpr Index most_rows = Index{1} << 22;

/// The first loads are single row groups. They fill the pipeline, show which columns are used, and
/// bring out a mistake in the analysis at once.
constexpr Index single_loads = 3;

Array chunk_of(std::shared_ptr<GroupLoader> loader, Index first, Index count,
               std::shared_ptr<UseObserver> observer, CallSite where) {
  const Operation operation("iterate", where, loader->destination());
  return operation.finish(
      as_array(lazy_rows(std::move(loader), first, count, std::move(observer))));
}

/// See `Supplied::part`. It keeps the footers, and none of the data.
std::function<Supplied(std::size_t)> parts_of(const GroupLoader& whole,
                                              std::vector<FileRows> places,
                                              GroupLoader::Options options, CallSite where) {
  return [=, groups = whole.groups(), places = std::move(places),
          options = std::move(options)](std::size_t place) -> Supplied {
    auto first = groups.begin();
    auto end = first;
    for (std::size_t passed = 0; passed <= place; ++passed) {
      first = end;
      for (Index rows = 0; rows < places[passed].count;) rows += end++->rows();
    }
    const auto loader = std::make_shared<GroupLoader>(std::vector(first, end), options);
    return {chunk_of(loader, 0, loader->rows(), nullptr, where), {places[place]}};
  };
}

}  // namespace

LazyChunks::LazyChunks(const DataSet& data, Sharing sharing, Options options)
    : data_(&data), sharing_(std::move(sharing)), options_(std::move(options)) {}

std::vector<Part> LazyChunks::expected_parts(const ColumnTree& tree) const {
  return knows_usage() ? usage_->used(tree, handed_ - 2) : tree.parts();
}

std::optional<LazyChunks::Piece> LazyChunks::take_piece() {
  if (spare_) return std::exchange(spare_, std::nullopt);
  while (!has_ended_) {
    const Index number = sharing_.claim();
    if (number >= std::ssize(data_->pieces)) break;
    const DataSet::Piece& piece = data_->pieces[number];
    for (; files_passed_ < piece.file; ++files_passed_)
      data_->files[files_passed_]->forget_footer();
    if (data_->files[piece.file]->group_rows()[piece.group] == 0) continue;
    // Another process will read most of the files that follow.
    const std::size_t ahead = sharing_.processes > 1 ? 0 : data_->files.size();
    try {
      return Piece{&piece,
                   row_group(data_->files, piece.file, piece.group, ahead, *options_.readers)};
    } catch (const Error&) {
      failure_ = std::current_exception();
      break;
    }
  }
  has_ended_ = true;
  return std::nullopt;
}

bool LazyChunks::add_load() {
  std::optional<Piece> piece = take_piece();
  if (!piece) return false;
  // Processes that share the work each get enough chunks to even out their speeds.
  constexpr Index chunks_of_process = 16;
  const Index share = sharing_.processes == 1
                          ? INT64_MAX
                          : std::ssize(data_->pieces) / (chunks_of_process * sharing_.processes);
  const Index most_groups = options_.suits_device && loads_ >= single_loads ? share : 1;
  const std::vector<Part> parts = expected_parts(piece->group.tree());

  Load load;
  std::vector<RowGroup> groups;
  Index rows = 0;
  Index footer_bytes = 0;
  const auto has_room = [&](const RowGroup& group, Index bytes) {
    return rows + group.rows() <= options_.division.rows.value_or(most_rows) &&
           load.bytes + bytes <= *options_.division.bytes;
  };
  for (; piece; piece = take_piece()) {
    const RowGroup& group = piece->group;
    const bool is_new_file = groups.empty() || group.file != groups.back().file;
    const bool is_alike =
        groups.empty() || !is_new_file ||
        (footer_bytes < kept_footer_bytes / 2 && group.tree().has_type_of(groups[0].tree()));
    const Index bytes = is_alike ? group.estimate_bytes(parts) : 0;
    if (!groups.empty() && !(is_alike && has_room(group, bytes))) {
      spare_ = std::move(piece);
      break;
    }
    if (is_new_file) footer_bytes += group.file->footer_bytes();
    if (is_new_file ||
        load.places.back().first + load.places.back().count != piece->place->first_row)
      load.places.push_back({group.file->path().string(), piece->place->first_row, 0});
    load.places.back().count += group.rows();
    load.rows_through = piece->place->rows_before + group.rows();
    load.bytes += bytes;
    rows += group.rows();
    groups.push_back(group);
    // A piece that is claimed and left over could have gone to a process that is free.
    if (std::ssize(groups) >= most_groups || (sharing_.processes > 1 && !has_room(group, bytes)))
      break;
  }
  load.loader = std::make_shared<GroupLoader>(
      std::move(groups), GroupLoader::Options{options_.readers, loads_++, options_.device, true});
  usage_->read_ahead(load.loader);
  ahead_.push_back(std::move(load));
  return true;
}

/// The readers always have the load after the current one, and further ones while those are small.
void LazyChunks::look_ahead() {
  const std::size_t most_loads = sharing_.processes > 1 ? 1 : 8;
  while (ahead_.size() < most_loads) {
    Index bytes = 0;
    for (const Load& load : ahead_) bytes += load.bytes;
    if (!ahead_.empty() && bytes >= *options_.division.bytes / 2) return;
    const bool awaits_usage = options_.suits_device && loads_ >= single_loads && !knows_usage();
    if (awaits_usage || !add_load()) return;
  }
}

Index LazyChunks::rows_of_chunk() const {
  const GroupLoader& loader = *current_->loader;
  if (loader.groups().size() > 1) return loader.rows();
  const ColumnTree& tree = loader.tree();
  const Index bytes = loader.groups()[0].estimate_bytes(options_.suits_device ? expected_parts(tree)
                                                                              : tree.parts());
  const Index rows = options_.division.rows_of_part(loader.rows(), bytes);
  if (!options_.suits_device || options_.division.rows) return rows;
  return std::min(rows, (loader.rows() - 1) / ((loader.rows() - 1) / most_rows + 1) + 1);
}

std::optional<Supplied> LazyChunks::next() {
  {
    const Unlocked unlocked;
    if (current_ && rows_handed_ == current_->loader->rows()) {
      usage_->stop_reading_ahead(*current_->loader);
      current_.reset();
    }
    if (!current_) {
      if (ahead_.empty() && !add_load()) {
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
        return std::nullopt;
      }
      current_ = std::move(ahead_.front());
      ahead_.pop_front();
      rows_handed_ = 0;
    }
    look_ahead();
  }
  const std::shared_ptr<GroupLoader>& loader = current_->loader;
  if (rows_handed_ == 0 || options_.suits_device) chunk_rows_ = rows_of_chunk();
  const Index first = rows_handed_;
  const Index count = std::min(chunk_rows_, loader->rows() - first);
  rows_handed_ += count;
  Supplied chunk{chunk_of(loader, first, count, usage_->observer(handed_), data_->where),
                 current_->places, current_->rows_through - (loader->rows() - rows_handed_),
                 knows_usage() ? current_->bytes / loader->rows() * count : 0};
  ++handed_;
  if (chunk.places.size() == 1) {
    chunk.places[0].first += first;
    chunk.places[0].count = count;
  } else {
    chunk.part =
        parts_of(*loader, chunk.places, {options_.readers, 0, options_.device, true}, data_->where);
  }
  return chunk;
}

}  // namespace serrate::detail
