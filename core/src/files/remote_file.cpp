#include "files/remote_file.hpp"

#include <arrow/buffer.h>
#include <arrow/util/config.h>

#include <algorithm>

#include "graph/check.hpp"

namespace serrate::detail {
namespace {

[[noreturn]] void refuse_other_version() {
  fail(ErrorKind::file, "it has been changed or replaced since it was opened");
}

}  // namespace

/// The file as Arrow's readers take it.
class RemoteFile::Reader final : public arrow::io::RandomAccessFile {
 public:
  Reader(std::shared_ptr<RemoteFile> file, std::shared_ptr<Extent> tail)
      : file_(std::move(file)), tail_(std::move(tail)) {}

#if ARROW_VERSION_MAJOR >= 25
  arrow::Result<Bytes> ReadAt(std::int64_t first, std::int64_t count, bool may_be_short) override {
    return read(first, count, may_be_short);
  }
  arrow::Result<std::int64_t> ReadAt(std::int64_t first, std::int64_t count, bool may_be_short,
                                     void* out) override {
    return copy(read(first, count, may_be_short), out);
  }
#endif
  arrow::Result<Bytes> ReadAt(std::int64_t first, std::int64_t count) override {
    return read(first, count, true);
  }
  arrow::Result<std::int64_t> ReadAt(std::int64_t first, std::int64_t count, void* out) override {
    return copy(read(first, count, true), out);
  }

  arrow::Result<std::int64_t> GetSize() override { return file_->size_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  // Threads share a reader, so it has no position.
  arrow::Result<std::int64_t> Tell() const override { return no_position(); }
  arrow::Status Seek(std::int64_t /*position*/) override { return no_position(); }
  arrow::Result<Bytes> Read(std::int64_t /*count*/) override { return no_position(); }
  arrow::Result<std::int64_t> Read(std::int64_t /*count*/, void* /*out*/) override {
    return no_position();
  }

 private:
  arrow::Result<Bytes> read(std::int64_t first, std::int64_t count, bool may_be_short) {
    const Index size = file_->size_;
    if (first < 0 || count < 0 || first > size || (!may_be_short && count > size - first))
      return arrow::Status::IOError("it has no ", count, " bytes at ", first);
    try {
      return file_->read(*tail_, first, std::min(count, size - first));
    } catch (const Error& error) {
      return arrow::Status::IOError(error.facts().cause);
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
  }

  static arrow::Result<std::int64_t> copy(const arrow::Result<Bytes>& read, void* out) {
    ARROW_ASSIGN_OR_RAISE(const Bytes bytes, read);
    std::copy_n(bytes->data(), bytes->size(), static_cast<std::uint8_t*>(out));
    return bytes->size();
  }

  static arrow::Status no_position() { return arrow::Status::NotImplemented("reading in order"); }

  std::shared_ptr<RemoteFile> file_;
  std::shared_ptr<Extent> tail_;
};

std::shared_ptr<arrow::io::RandomAccessFile> RemoteFile::open() {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Extent> tail = tail_.lock();
  if (!tail) tail_ = tail = std::make_shared<Extent>();
  lock.unlock();
  try {
    if (!is_met_) meet(*tail);
  } catch (const Error& error) {
    refuse_remote(name_, error);
  }
  return std::make_shared<Reader>(shared_from_this(), std::move(tail));
}

void RemoteFile::meet(Extent& tail) {
  const std::scoped_lock lock(tail.mutex);
  if (is_met_) return;
  FileSystem::Excerpt got = store_->read(path_, 0, 0);
  size_ = got.file_size;
  version_ = std::move(got.version);
  comes_whole_ = std::ssize(got.bytes) == size_;
  if (version_.empty()) {
    last_bytes_ = hash_of_end(comes_whole_ ? got.bytes : request(size_ - end_size(), size_));
  }
  if (comes_whole_) set_tail(tail, arrow::Buffer::FromString(std::move(got.bytes)));
  is_met_ = true;
}

void RemoteFile::set_tail(Extent& tail, Bytes bytes) {
  const bool has_room = store_->may_keep(bytes->size());
  tail.first = size_ - bytes->size();
  tail.bytes = std::move(bytes);
  const std::scoped_lock lock(mutex_);
  kept_tail_ = has_room ? tail_.lock() : nullptr;
}

void RemoteFile::expect(std::vector<arrow::io::ReadRange> ranges) {
  std::erase_if(ranges, [&](const arrow::io::ReadRange& range) {
    return range.offset < 0 || range.length <= 0 || range.length > size_ - range.offset;
  });
  std::ranges::sort(ranges, {}, &arrow::io::ReadRange::offset);
  const Requests& limits = store_->requests();
  std::vector<std::shared_ptr<Extent>> extents;
  for (const auto [first, count] : ranges) {
    if (extents.empty() || first - extents.back()->end > limits.max_gap ||
        first + count - extents.back()->first > limits.max_block) {
      extents.emplace_back(std::make_shared<Extent>())->first = first;
    }
    extents.back()->end = std::max(extents.back()->end, first + count);
    extents.back()->unread += count;
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& extent : extents) expected_[extent->end] = extent;
}

RemoteFile::Bytes RemoteFile::read(Extent& tail, Index first, Index count) {
  if (count == 0) return arrow::Buffer::FromString({});
  const std::shared_ptr<Extent> shared = take_expected(first, count);
  if (Bytes bytes = read_tail(tail, first, count)) return bytes;
  if (!shared) return arrow::Buffer::FromString(fetch(first, first + count));
  const std::scoped_lock lock(shared->mutex);
  if (!shared->bytes) shared->bytes = arrow::Buffer::FromString(fetch(shared->first, shared->end));
  return arrow::SliceBuffer(shared->bytes, first - shared->first, count);
}

RemoteFile::Bytes RemoteFile::read_tail(Extent& tail, Index first, Index count) {
  // A footer is followed only by its size and the name of the format.
  constexpr Index after_footer = 10;
  const std::scoped_lock lock(tail.mutex);
  const Index known_from = tail.bytes ? tail.first : size_;
  if (first < known_from) {
    if (!comes_whole_ && first + count < size_ - after_footer) return nullptr;
    const Index sample = std::clamp<Index>(store_->requests().footer_sample_size, 0, size_);
    std::string bytes = fetch(comes_whole_ ? 0 : std::min(first, size_ - sample), known_from);
    if (tail.bytes) bytes += std::string_view(*tail.bytes);
    set_tail(tail, arrow::Buffer::FromString(std::move(bytes)));
  }
  return arrow::SliceBuffer(tail.bytes, first - tail.first, count);
}

std::shared_ptr<RemoteFile::Extent> RemoteFile::take_expected(Index first, Index count) {
  const std::scoped_lock lock(mutex_);
  const auto found = expected_.lower_bound(first + count);
  if (found == expected_.end() || found->second->first > first) return nullptr;
  std::shared_ptr<Extent> extent = found->second;
  extent->unread -= count;
  if (extent->unread <= 0) expected_.erase(found);
  return extent;
}

std::string RemoteFile::fetch(Index first, Index end) {
  std::string bytes = request(first, end);
  if (!last_bytes_) return bytes;
  const bool has_end = end == size_ && end - first >= end_size();
  const std::size_t now =
      has_end ? hash_of_end(bytes) : hash_of_end(request(size_ - end_size(), size_));
  if (now != last_bytes_) refuse_other_version();
  return bytes;
}

std::string RemoteFile::request(Index first, Index end) {
  std::string bytes;
  // A server may send less than it is asked for.
  for (Index next = first; next < end; next = first + std::ssize(bytes)) {
    FileSystem::Excerpt got = store_->read(path_, next, end - next);
    if (got.file_size != size_ || (!version_.empty() && got.version != version_))
      refuse_other_version();
    if (got.first == first && bytes.empty() && std::ssize(got.bytes) == end - first)
      return std::move(got.bytes);
    bytes.append(got.bytes, next - got.first, end - next);
  }
  return bytes;
}

std::size_t RemoteFile::hash_of_end(std::string_view bytes) const {
  return std::hash<std::string_view>()(bytes.substr(bytes.size() - end_size()));
}

}  // namespace serrate::detail
