#include "datasets/decoded_chunks.hpp"

#include <utility>

#include "array/array_state.hpp"
#include "layout/columns.hpp"
#include "support/access.hpp"

namespace serrate::detail {
namespace {

Index bytes_of(const Array& array) {
  std::vector<Column> columns;
  std::vector<Size> sizes;
  list_parts(Access::state(array)->layout(), columns, sizes);
  Index bytes = 0;
  for (const Column& column : columns)
    bytes += column.size().known_or(0) * item_size(column.dtype());
  return bytes;
}

}  // namespace

DecodedChunks::DecodedChunks(const DataSet& data, Sharing sharing, Division division, int readers,
                             Device device)
    : where_(data.where),
      device_(device),
      uploads_(device != Device() ? std::optional(Stream(device)) : std::nullopt),
      reader_(data, std::move(sharing), division, readers) {}

std::optional<Supplied> DecodedChunks::next() {
  std::optional<Supplied> current = std::exchange(uploading_, std::nullopt);
  if (!current) current = upload(reader_.take());
  if (current && uploads_) uploading_ = upload(reader_.try_take());
  return current;
}

std::optional<Supplied> DecodedChunks::upload(std::optional<Supplied> chunk) const {
  if (!chunk || !uploads_) return chunk;
  const StreamScope scope(*uploads_);
  chunk->bytes = bytes_of(chunk->data);
  chunk->data = to_backend_async(chunk->data, device_, where_);
  return chunk;
}

}  // namespace serrate::detail
