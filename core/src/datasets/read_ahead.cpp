#include "datasets/read_ahead.hpp"

#include <utility>

#include "array/operation.hpp"
#include "device/allowance.hpp"

namespace serrate::detail {
namespace {

/// Unwinds a thread whose chunks nobody wants.
struct Stopped {};

}  // namespace

ReadAhead::ReadAhead(const DataSet& data, Claim claim, Step step, int threads)
    : data_(&data), claim_(std::move(claim)), step_(step), threads_left_(threads) {
  try {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    stop();
    throw;
  }
}

ReadAhead::~ReadAhead() { stop(); }

void ReadAhead::stop() {
  const Unlocked unlocked;
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void ReadAhead::serve() {
  use_all_cores();
  name_thread_track("reader");
  OpenFile file;
  for (bool goes_on = true; goes_on;) {
    Slot* slot = nullptr;
    std::exception_ptr failure;
    try {
      goes_on = read_piece(slot, file);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (slot != nullptr) {
      slot->has_ended = true;
      slot->failure = failure;
    }
    goes_on = goes_on && !failure && !is_stopped_;
    if (!goes_on) --threads_left_;
    changed_.notify_all();
  }
}

bool ReadAhead::read_piece(Slot*& slot, OpenFile& file) {
  std::unique_lock claiming(claiming_);
  {
    const std::scoped_lock lock(mutex_);
    slot = &slots_.emplace_back();
  }
  const Index number = claim_();
  claiming.unlock();
  if (number >= std::ssize(data_->pieces)) return false;

  const DataSet::Piece& piece = data_->pieces[number];
  const std::filesystem::path& path = data_->files[piece.file];
  const TraceSpan span({"iterate", "read", data_->where});
  if (file.number != piece.file)
    file = {piece.file, open_table(path, data_->columns, data_->where)};
  Index done = 0;
  file.table->read({&piece.group, 1}, step_, [&](const Array& rows) {
    Loaded loaded{{rows, path, piece.first_row + done}};
    done += rows.size();
    loaded.rows_through = piece.rows_before + done;
    std::unique_lock lock(mutex_);
    slot->ready = std::move(loaded);
    changed_.notify_all();
    changed_.wait(lock, [&] { return !slot->ready || is_stopped_; });
    if (is_stopped_) throw Stopped();
  });
  return true;
}

std::optional<ReadAhead::Loaded> ReadAhead::take_ready() {
  while (!slots_.empty() && slots_.front().has_ended && !slots_.front().failure) slots_.pop_front();
  if (is_stopped_ || slots_.empty() || !slots_.front().ready) return std::nullopt;
  changed_.notify_all();
  return std::exchange(slots_.front().ready, std::nullopt);
}

std::optional<ReadAhead::Loaded> ReadAhead::try_take() {
  const std::scoped_lock lock(mutex_);
  return take_ready();
}

std::optional<ReadAhead::Loaded> ReadAhead::take() {
  constexpr std::chrono::milliseconds poll_interval(50);
  const Unlocked unlocked;
  while (true) {
    std::unique_lock lock(mutex_);
    if (std::optional<Loaded> loaded = take_ready()) return loaded;
    if (is_stopped_ || (slots_.empty() && threads_left_ == 0)) return std::nullopt;
    if (!slots_.empty() && slots_.front().failure) {
      is_stopped_ = true;
      changed_.notify_all();
      std::rethrow_exception(slots_.front().failure);
    }
    if (changed_.wait_for(lock, poll_interval) == std::cv_status::no_timeout) continue;
    lock.unlock();
    unlocked.poll();
  }
}

}  // namespace serrate::detail
