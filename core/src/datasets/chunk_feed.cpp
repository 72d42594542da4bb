#include "datasets/chunk_feed.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "array/operation.hpp"
#include "device/process.hpp"
#include "layout/columns.hpp"

namespace serrate {
namespace detail {
namespace {

template <class T>
std::optional<T> positive(std::optional<T> option, const char* name, CallSite where) {
  if (option && *option < 1)
    raise({.cause = text(name, " must be positive, not ", *option), .called_at = where});
  return option;
}

/// A device holds a few chunks and what is computed from them, and the host one for each reader.
Step step_for(const ChunkOptions& options, Device device, CallSite where) {
  const Index bytes = std::min({Index{128} << 20, DeviceMemory::of(device).limit() / 32,
                                DeviceMemory::of(Device()).limit() / 64});
  return {positive(options.step_size, "step_size", where), std::max<Index>(bytes, 1)};
}

int readers_for(const ChunkOptions& options, const DataSet& data) {
  constexpr int most_by_default = 8;
  const int wanted = positive(options.readers, "readers", data.where)
                         .value_or(std::min(reading_cores(), most_by_default));
  return static_cast<int>(std::min<Index>(wanted, std::ssize(data.pieces)));
}

Claim in_order() {
  return [next = Index{0}]() mutable { return next++; };
}

Index bytes_of(const Layout& layout) {
  std::vector<Column> columns;
  std::vector<Size> sizes;
  list_parts(layout, columns, sizes);
  Index bytes = 0;
  for (const Column& column : columns)
    bytes += column.size().known_or(0) * item_size(column.dtype());
  return bytes;
}

}  // namespace

ChunkFeed::ChunkFeed(const Files& files, const ChunkOptions& options, CallSite where, Claim claim)
    : data_(files, options.columns, where),
      device_(options.device.value_or(Device())),
      uploads_(device_ != Device() ? std::optional(Stream(device_)) : std::nullopt),
      reader_(data_, claim ? std::move(claim) : in_order(), step_for(options, device_, where),
              readers_for(options, data_)) {
  if (options.progress.value_or(isatty(STDERR_FILENO) != 0)) progress_.emplace(data_.rows);
}

std::optional<Chunk> ChunkFeed::next() {
  require_running();
  std::unique_lock one_caller(calling_, std::defer_lock);
  {
    const Unlocked unlocked;
    one_caller.lock();
  }
  hold_back();
  std::optional<Loaded> current = std::exchange(uploading_, std::nullopt);
  try {
    if (!current) current = upload(reader_.take());
  } catch (const Error&) {
    progress_.reset();
    throw;
  }
  if (progress_) progress_->advance_to(current ? current->rows_through : data_.rows);
  if (!current) {
    progress_.reset();
    return std::nullopt;
  }
  if (uploads_) uploading_ = upload(reader_.try_take());
  return hand_over(std::move(current->chunk));
}

void ChunkFeed::hold_back() {
  const std::shared_ptr<StreamState> stream = StreamState::current(device_);
  start(stream->unstarted_values().take());
  if (const auto earlier = std::exchange(earlier_work_, stream->flush())) {
    const TraceSpan span({"back-pressure", "wait", data_.where});
    earlier->wait();
  }
}

std::optional<ChunkFeed::Loaded> ChunkFeed::upload(std::optional<Loaded> loaded) const {
  if (!loaded || !uploads_) return loaded;
  const StreamScope scope(*uploads_);
  loaded->chunk.data = to_backend_async(loaded->chunk.data, device_, data_.where);
  return loaded;
}

Chunk ChunkFeed::hand_over(Chunk chunk) const {
  Operation operation("iterate", data_.where, chunk.data);
  if (uploads_) operation.stream().take_in(bytes_of(operation[0]));
  operation.lineage().begin({chunk.file.string(), chunk.first_row, chunk.data.size()});
  chunk.data = operation.finish(operation[0]);
  return chunk;
}

}  // namespace detail

Chunks::Chunks(const Files& files, const ChunkOptions& options, CallSite where)
    // A fork has no readers to join.
    : feed_(new detail::ChunkFeed(files, options, where), [](detail::ChunkFeed* ended) {
        if (!detail::is_forked()) delete ended;
      }) {}

std::optional<Chunk> Chunks::next() { return feed_->next(); }

}  // namespace serrate
