// Reads the columns of some row groups, each when it is wanted, into one buffer for all the groups.
#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "files/parquet_file.hpp"

namespace serrate::detail {

/// The first leaf that is read under a list also gives the list's offsets. The other leaves wait
/// for those, and are then decoded straight into their places, without their repetition levels. A
/// leaf that fails leaves the offsets to another. Any thread may use a loader, and dropping it
/// cancels the tasks that have not started.
class GroupLoader : public std::enable_shared_from_this<GroupLoader> {
 public:
  struct Options {
    std::shared_ptr<Readers> readers;
    /// See `Readers::post`.
    Index turn = 0;
    /// The device that the buffers are for.
    Device destination{};
    /// Whether the reader's layout has left out masks on the word of the statistics.
    bool trusts_statistics = false;
  };

  /// There must be a group, and all must have one type.
  GroupLoader(std::vector<RowGroup> groups, Options options);

  [[nodiscard]] const std::vector<RowGroup>& groups() const { return groups_; }
  [[nodiscard]] const ColumnTree& tree() const { return groups_[0].tree(); }
  [[nodiscard]] Index rows() const { return row_starts_.back(); }
  [[nodiscard]] Device destination() const { return options_.destination; }

  /// Starts on the parts, and does not wait.
  void want(std::span<const Part> parts);

  /// Waits for a part, calling `poll` now and then. A mask without a false value has no memory.
  /// @throws FileError that names the file and the column; MemoryError.
  Buffer get(Part part, const std::function<void()>& poll = {});

 private:
  struct Job;
  struct Slot {
    enum class State : std::uint8_t { idle, waiting, claimed, done };
    State state = State::idle;
    Buffer buffer;
    /// Of offsets: where each group's items start, and the last ones end. Empty until it is known.
    std::vector<Index> starts;
    /// For a leaf's values, why it cannot be read; for another part, why none of its leaves can.
    std::exception_ptr failure;
  };

  // These three need the lock.
  void start_waiting();
  /// False if the part has to wait for the offsets of a list above it.
  bool try_start(Part part);
  [[nodiscard]] const std::vector<Index>& starts_of(int owner);

  void post(const std::shared_ptr<Job>& job,
            void (GroupLoader::*step)(const std::shared_ptr<Job>&, std::size_t));
  void decode(const std::shared_ptr<Job>& job, std::size_t run);
  void lay_out(const std::shared_ptr<Job>& job);
  void place(const std::shared_ptr<Job>& job, std::size_t run);
  void finish(Job& job);

  const std::vector<RowGroup> groups_;
  const Options options_;
  std::vector<std::shared_ptr<const void>> held_files_;
  std::vector<Index> row_starts_{0};
  /// The first group of each run, the share of one task, and the end of the last.
  std::vector<std::size_t> runs_{0};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_map<Index, Slot> slots_;
  std::vector<Part> waiting_;
};

}  // namespace serrate::detail
