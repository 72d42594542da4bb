// Objects that are remembered without being kept alive.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace serrate::detail {

/// Any thread may use it. Its size stays in proportion to the objects that are alive.
template <class T>
class WeakList {
 public:
  void add(const std::shared_ptr<T>& object) {
    const std::scoped_lock lock(mutex_);
    if (objects_.size() >= prune_at_) {
      std::erase_if(objects_, [](const auto& known) { return known.expired(); });
      prune_at_ = 2 * objects_.size() + 16;
    }
    objects_.push_back(object);
  }

  std::vector<std::shared_ptr<T>> live() {
    std::vector<std::shared_ptr<T>> found;
    const std::scoped_lock lock(mutex_);
    for (const auto& known : objects_) {
      if (auto object = known.lock()) found.push_back(std::move(object));
    }
    return found;
  }

  /// Removes and returns the oldest that are alive.
  std::vector<std::shared_ptr<T>> take(std::size_t most = SIZE_MAX) {
    std::vector<std::shared_ptr<T>> found;
    const std::scoped_lock lock(mutex_);
    for (; !objects_.empty() && found.size() < most; objects_.pop_front()) {
      if (auto object = objects_.front().lock()) found.push_back(std::move(object));
    }
    return found;
  }

 private:
  std::mutex mutex_;
  std::deque<std::weak_ptr<T>> objects_;
  std::size_t prune_at_ = 0;
};

}  // namespace serrate::detail
