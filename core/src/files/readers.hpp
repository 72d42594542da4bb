// The threads that read and decode files.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "serrate/dtype.hpp"

namespace serrate::detail {

/// The threads that may read beside a caller and its workers: one for each allowed core, and none
/// if there is only one core.
int default_readers();

/// A queue of tasks, which a share of the process's reading threads serves. Any thread may use it.
class Readers : public std::enable_shared_from_this<Readers> {
 public:
  /// Without `threads`, tasks run only in `help`.
  explicit Readers(int threads) : threads_(threads) {}

  /// Tasks of a lower `turn` start first, and those of one turn in order. A task must not throw.
  void post(Index turn, std::function<void()> task);

  /// For a thread that waits for a task. Runs the next task, and gives true, if no thread would.
  bool help();

  /// Calls `work` with each number below `count`, on the calling thread too. `poll` is called there
  /// between two numbers, and may throw.
  /// @throws what `work` has thrown for the lowest number.
  void for_each(Index count, const std::function<void(Index)>& work,
                const std::function<void()>& poll);

 private:
  void serve();

  const int threads_;
  std::mutex mutex_;
  std::multimap<Index, std::function<void()>> tasks_;
  int serving_ = 0;
};

}  // namespace serrate::detail
