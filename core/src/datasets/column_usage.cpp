#include "datasets/column_usage.hpp"

#include <algorithm>
#include <utility>

namespace serrate::detail {

class ColumnUsage::Observer final : public UseObserver {
 public:
  Observer(std::shared_ptr<ColumnUsage> usage, Index chunk)
      : usage_(std::move(usage)), chunk_(chunk) {}

  void note_use(const ColumnTree& tree, Part part) override {
    const std::scoped_lock lock(usage_->mutex_);
    const auto [entry, is_new] = usage_->first_use_.try_emplace(tree.key_of(part), chunk_);
    entry->second = std::min(entry->second, chunk_);
    usage_->has_grown_ = usage_->has_grown_ || is_new;
  }

  void note_fetch() override {
    std::unique_lock lock(usage_->mutex_);
    if (!std::exchange(usage_->has_grown_, false)) return;
    const std::vector<std::weak_ptr<GroupLoader>> ahead = usage_->ahead_;
    lock.unlock();
    for (const auto& known : ahead) {
      if (const auto loader = known.lock()) loader->want(usage_->used(loader->tree()));
    }
  }

  bool is_in_use(const ColumnTree& tree, Part part) const override {
    const std::scoped_lock lock(usage_->mutex_);
    const auto found = usage_->first_use_.find(tree.key_of(part));
    // The latest chunk may still be at work, and a layout must not depend on how far that has come.
    return found != usage_->first_use_.end() && found->second < chunk_ - 1;
  }

 private:
  std::shared_ptr<ColumnUsage> usage_;
  Index chunk_;
};

std::shared_ptr<UseObserver> ColumnUsage::observer(Index number) {
  return std::make_shared<Observer>(shared_from_this(), number);
}

std::vector<Part> ColumnUsage::used(const ColumnTree& tree, Index last) const {
  std::vector<Part> parts;
  const std::scoped_lock lock(mutex_);
  for (const Part part : tree.parts()) {
    const auto found = first_use_.find(tree.key_of(part));
    if (found != first_use_.end() && found->second <= last) parts.push_back(part);
  }
  return parts;
}

void ColumnUsage::read_ahead(const std::shared_ptr<GroupLoader>& loader) {
  {
    const std::scoped_lock lock(mutex_);
    ahead_.push_back(loader);
  }
  loader->want(used(loader->tree()));
}

void ColumnUsage::stop_reading_ahead(const GroupLoader& loader) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(ahead_, [&](const auto& known) {
    return !known.owner_before(loader.weak_from_this()) &&
           !loader.weak_from_this().owner_before(known);
  });
}

}  // namespace serrate::detail
