// The threads that decode pieces before they are asked for.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "datasets/data_set.hpp"
#include "files/table_file.hpp"
#include "serrate/chunks.hpp"

namespace serrate::detail {

/// Gives the number of the next piece to read, or one beyond the last. Calls do not overlap.
using Claim = std::function<Index()>;

/// Each thread holds one piece, and claims another only once that has been taken. Chunks come in
/// the order in which their pieces were claimed.
class ReadAhead {
 public:
  struct Loaded {
    Chunk chunk;
    /// The rows of the data set up to the end of this chunk.
    Index rows_through = 0;
  };

  ReadAhead(const DataSet& data, Claim claim, Step step, int threads);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// Waits for the next chunk; none at the end.
  /// @throws Error what reading it threw, after which there are no more.
  std::optional<Loaded> take();
  /// The next chunk if it is there.
  std::optional<Loaded> try_take();

 private:
  /// Where a thread leaves one piece's chunks.
  struct Slot {
    std::optional<Loaded> ready;
    bool has_ended = false;
    std::exception_ptr failure;
  };
  struct OpenFile {
    std::size_t number = SIZE_MAX;
    std::unique_ptr<TableFile> table;
  };

  void serve();
  /// False if there was no piece left.
  bool read_piece(Slot*& slot, OpenFile& file);
  std::optional<Loaded> take_ready();
  void stop();

  const DataSet* data_;
  Claim claim_;
  Step step_;
  std::mutex claiming_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Slot> slots_;
  int threads_left_;
  bool is_stopped_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace serrate::detail
