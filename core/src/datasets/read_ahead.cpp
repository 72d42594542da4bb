#include "datasets/read_ahead.hpp"

#include <algorithm>
#include <utility>

#include "array/operation.hpp"
#include "device/allowance.hpp"

namespace serrate::detail {
namespace {

/// Unwinds a thread whose chunks nobody wants.
struct Stopped {};

}  // namespace

ReadAhead::ReadAhead(const DataSet& data, Sharing sharing, Division division, int threads)
    : data_(&data),
      sharing_(std::move(sharing)),
      division_(division),
      reads_in_turn_(threads == 0),
      threads_left_(
          static_cast<int>(std::min<Index>(std::max(threads, 1), std::ssize(data.pieces)))) {
  try {
    for (int i = threads_left_; i > 0; --i) threads_.emplace_back([this] { serve(); });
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
  for (bool goes_on = true; goes_on;) {
    Slot* slot = nullptr;
    std::exception_ptr failure;
    try {
      goes_on = read_piece(slot);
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

bool ReadAhead::read_piece(Slot*& slot) {
  std::unique_lock claiming(claiming_);
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return has_turn(); });
    if (is_stopped_) return false;
    slot = &slots_.emplace_back();
  }
  const Index number = sharing_.claim();
  claiming.unlock();
  if (number >= std::ssize(data_->pieces)) return false;

  const DataSet::Piece& piece = data_->pieces[number];
  TableFile& file = *data_->files[piece.file];
  const TraceSpan span({"iterate", "read", data_->where});
  Index done = 0;
  file.read({&piece.group, 1}, division_, [&](const Array& rows) {
    Supplied chunk{rows, {{file.path().string(), piece.first_row + done, rows.size()}}};
    done += rows.size();
    chunk.rows_through = piece.rows_before + done;
    std::unique_lock lock(mutex_);
    slot->ready = std::move(chunk);
    changed_.notify_all();
    changed_.wait(lock, [&] { return is_stopped_ || (!slot->ready && has_turn()); });
    if (is_stopped_) throw Stopped();
  });
  if (piece.group + 1 == std::ssize(file.group_rows())) file.forget_footer();
  return true;
}

std::optional<Supplied> ReadAhead::take_ready() {
  while (!slots_.empty() && slots_.front().has_ended && !slots_.front().failure) slots_.pop_front();
  if (is_stopped_ || slots_.empty() || !slots_.front().ready) return std::nullopt;
  is_awaited_ = false;
  changed_.notify_all();
  return std::exchange(slots_.front().ready, std::nullopt);
}

std::optional<Supplied> ReadAhead::try_take() {
  const std::scoped_lock lock(mutex_);
  return take_ready();
}

std::optional<Supplied> ReadAhead::take() {
  constexpr std::chrono::milliseconds poll_interval(50);
  const Unlocked unlocked;
  while (true) {
    std::unique_lock lock(mutex_);
    if (std::optional<Supplied> loaded = take_ready()) return loaded;
    if (is_stopped_ || (slots_.empty() && threads_left_ == 0)) return std::nullopt;
    if (!std::exchange(is_awaited_, true)) changed_.notify_all();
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
