// Which columns the work on chunks has used, so that later chunks can read those ahead.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "files/loaded_rows.hpp"

namespace serrate::detail {

/// Columns go by their names, so what is learned holds for files of other types too. Any thread may
/// use this.
class ColumnUsage : public std::enable_shared_from_this<ColumnUsage> {
 public:
  /// For the rows of chunk `number`.
  std::shared_ptr<UseObserver> observer(Index number);

  /// The parts of `tree` that the chunks up to `last` have used so far.
  [[nodiscard]] std::vector<Part> used(const ColumnTree& tree, Index last = INT64_MAX) const;

  /// Has the loader read what is in use, now and whenever that grows, until `stop_reading_ahead`.
  void read_ahead(const std::shared_ptr<GroupLoader>& loader);
  void stop_reading_ahead(const GroupLoader& loader);

 private:
  class Observer;

  mutable std::mutex mutex_;
  /// The first chunk that has used each part, by `ColumnTree::key_of`.
  std::unordered_map<std::size_t, Index> first_use_;
  bool has_grown_ = false;
  std::vector<std::weak_ptr<GroupLoader>> ahead_;
};

}  // namespace serrate::detail
