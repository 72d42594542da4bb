#include "files/group_loader.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <utility>

#include "device/host_pool.hpp"
#include "files/leaf_decoder.hpp"
#include "support/trace.hpp"

namespace serrate::detail {

using Role = Part::Role;

/// The reading of one leaf. A task decodes each run, and if the places of the results were not
/// known before, a second task copies them there.
struct GroupLoader::Job {
  int leaf = 0;
  /// The parts that this job has claimed, outermost first, and their buffers.
  std::vector<Part> parts;
  std::vector<Buffer> buffers;
  /// `Slot::starts` of the rows and of each list and string above the leaf; empty for those that
  /// this job has yet to find.
  std::unordered_map<int, std::vector<Index>> starts;
  /// Whether the last part is numbers that are decoded where they belong.
  bool is_in_place = false;

  std::vector<std::unique_ptr<LeafDecoder>> decoders;
  std::atomic<std::size_t> tasks_left = 0;

  std::mutex mutex;
  std::size_t failed_run = SIZE_MAX;
  std::exception_ptr failure;

  /// Notes the exception that is being handled. That of the first run is reported.
  void note_failure(std::size_t run) {
    const std::scoped_lock lock(mutex);
    if (run >= failed_run) return;
    failed_run = run;
    failure = std::current_exception();
  }
};

GroupLoader::GroupLoader(std::vector<RowGroup> groups, Options options)
    : groups_(std::move(groups)), options_(std::move(options)) {
  // Enough to outweigh the cost of a task.
  constexpr Index rows_of_run = 32768;
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    if (i == 0 || groups_[i].file != groups_[i - 1].file)
      held_files_.push_back(groups_[i].file->version().hold());
    row_starts_.push_back(row_starts_.back() + groups_[i].rows());
    if (i + 1 == groups_.size() || row_starts_.back() - row_starts_[runs_.back()] >= rows_of_run)
      runs_.push_back(i + 1);
  }
}

void GroupLoader::want(std::span<const Part> parts) {
  const std::scoped_lock lock(mutex_);
  const std::size_t before = waiting_.size();
  for (const Part part : parts) {
    Slot& slot = slots_[part.number()];
    if (slot.state != Slot::State::idle) continue;
    slot.state = Slot::State::waiting;
    waiting_.push_back(part);
  }
  if (waiting_.size() > before) start_waiting();
}

Buffer GroupLoader::get(Part part, const std::function<void()>& poll) {
  constexpr std::chrono::milliseconds poll_interval(50);
  while (true) {
    // A part whose leaf has failed is idle again.
    want({&part, 1});
    std::unique_lock lock(mutex_);
    const Slot& slot = slots_[part.number()];
    const auto has_ended = [&] {
      return slot.state == Slot::State::done || slot.state == Slot::State::idle;
    };
    if (slot.failure) std::rethrow_exception(slot.failure);
    if (slot.state == Slot::State::done) return slot.buffer;
    lock.unlock();
    if (!options_.readers->help()) {
      lock.lock();
      const bool is_over = changed_.wait_for(lock, poll_interval, has_ended);
      lock.unlock();
      if (is_over) continue;
    }
    if (poll) poll();
  }
}

const std::vector<Index>& GroupLoader::starts_of(int owner) {
  return owner == ColumnNode::rows ? row_starts_
                                   : slots_[Part{owner, Role::offsets}.number()].starts;
}

void GroupLoader::start_waiting() {
  // Leaves go first, since they bring the parts above them along.
  std::erase_if(waiting_,
                [&](Part part) { return tree()[part.node].is_leaf() && try_start(part); });
  std::erase_if(waiting_, [&](Part part) { return try_start(part); });
}

bool GroupLoader::try_start(Part part) {
  using State = Slot::State;
  Slot& slot = slots_[part.number()];
  if (slot.state != State::waiting) return true;
  const auto failure_of = [&](int leaf) {
    return slots_[Part{leaf, Role::values}.number()].failure;
  };
  int leaf = part.node;
  while (leaf < tree()[part.node].end && (!tree()[leaf].is_leaf() || failure_of(leaf))) ++leaf;
  if (leaf == tree()[part.node].end) {
    slot.failure = failure_of(tree().first_leaf(part.node));
    slot.state = State::done;
    changed_.notify_all();
    return true;
  }
  for (int list = tree()[leaf].list; list != ColumnNode::rows; list = tree()[list].list) {
    const Slot& offsets = slots_[Part{list, Role::offsets}.number()];
    if (offsets.state == State::claimed && offsets.starts.empty()) return false;
  }

  const auto job = std::make_shared<Job>();
  job->leaf = leaf;
  job->starts[ColumnNode::rows] = row_starts_;
  for (const Part above : tree().parts_above(leaf)) {
    if (above.role == Role::offsets) job->starts[above.node] = starts_of(above.node);
    State& state = slots_[above.number()].state;
    if (state == State::claimed || state == State::done) continue;
    state = State::claimed;
    job->parts.push_back(above);
  }
  const Part last = job->parts.back();
  job->is_in_place = last.role == Role::values && !job->starts[tree().owner_of(last)].empty();
  job->buffers.resize(job->parts.size());
  job->decoders.resize(runs_.size() - 1);
  post(job, &GroupLoader::decode);
  return true;
}

void GroupLoader::post(const std::shared_ptr<Job>& job,
                       void (GroupLoader::*step)(const std::shared_ptr<Job>&, std::size_t)) {
  job->tasks_left = job->decoders.size();
  for (std::size_t run = 0; run < job->decoders.size(); ++run) {
    options_.readers->post(options_.turn, [loader = weak_from_this(), job, step, run] {
      if (const std::shared_ptr<GroupLoader> self = loader.lock()) (*self.*step)(job, run);
    });
  }
}

void GroupLoader::decode(const std::shared_ptr<Job>& job, std::size_t run) {
  const std::size_t first = runs_[run];
  const std::size_t end = runs_[run + 1];
  const TraceSpan span({"decode", "read", {}});
  try {
    LeafDecoder::Setup setup{.tree = &tree(),
                             .leaf = job->leaf,
                             .parts = job->parts,
                             .groups = std::span(groups_).subspan(first, end - first),
                             .destination = job->decoders.size() == 1 ? destination() : Device(),
                             .trusts_statistics = options_.trusts_statistics};
    if (job->is_in_place) {
      const Part values = job->parts.back();
      const std::vector<Index>& starts = job->starts.at(tree().owner_of(values));
      const std::scoped_lock lock(job->mutex);
      Buffer& whole = job->buffers.back();
      if (!whole) whole = allocate_pooled(tree().dtype_of(values), starts.back(), destination());
      setup.place = whole.part(starts[first], starts[end] - starts[first]);
    }
    job->decoders[run] = std::make_unique<LeafDecoder>(std::move(setup));
    job->decoders[run]->run([&](int owner, std::size_t group) {
      const std::vector<Index>& starts = job->starts.at(owner);
      return starts.empty() ? -1 : starts[first + group + 1] - starts[first + group];
    });
  } catch (const std::exception&) {
    job->note_failure(run);
  }
  if (--job->tasks_left > 0) return;
  if (job->failure) return finish(*job);
  lay_out(job);
}

void GroupLoader::lay_out(const std::shared_ptr<Job>& job) {
  bool needs_copies = false;
  try {
    for (std::size_t i = 0; i + std::size_t{job->is_in_place} < job->parts.size(); ++i) {
      const Part part = job->parts[i];
      if (part.role == Role::offsets) {
        std::vector<Index>& starts = job->starts[part.node] = {0};
        for (const auto& decoder : job->decoders) {
          const Index base = starts.back();
          for (const Index end : decoder->ends(part.node)) starts.push_back(base + end);
        }
      }
      const DType dtype = tree().dtype_of(part);
      const Index size =
          job->starts[tree().owner_of(part)].back() + Index{part.role == Role::offsets};
      const auto has_memory = [&](const auto& decoder) { return bool(decoder->result(part)); };
      if (part.role == Role::mask && std::ranges::none_of(job->decoders, has_memory)) {
        job->buffers[i] = {nullptr, dtype, size};
      } else if (job->decoders.size() == 1) {
        job->buffers[i] = job->decoders[0]->result(part);
      } else {
        job->buffers[i] = allocate_pooled(dtype, size, destination());
        needs_copies = true;
      }
    }
  } catch (const std::exception&) {
    job->note_failure(0);
  }
  if (job->failure || !needs_copies) return finish(*job);
  // The leaves that wait need only the sizes, and not the copies.
  const std::scoped_lock lock(mutex_);
  for (const Part part : job->parts) {
    if (part.role == Role::offsets) slots_[part.number()].starts = job->starts[part.node];
  }
  post(job, &GroupLoader::place);
  start_waiting();
}

void GroupLoader::place(const std::shared_ptr<Job>& job, std::size_t run) {
  for (std::size_t i = 0; i + std::size_t{job->is_in_place} < job->parts.size(); ++i) {
    const Part part = job->parts[i];
    const Buffer& whole = job->buffers[i];
    const std::vector<Index>& starts = job->starts.at(tree().owner_of(part));
    const Index first = starts[runs_[run]];
    const Index count = starts[runs_[run + 1]] - first;
    if (!whole || (count == 0 && part.role != Role::offsets)) continue;
    const Buffer piece = job->decoders[run]->result(part);
    if (part.role == Role::offsets) {
      const Index base = job->starts.at(part.node)[runs_[run]];
      const Index* from = piece.data<Index>();
      const bool is_last = run + 1 == job->decoders.size();
      std::transform(from, from + count + Index{is_last}, whole.data<Index>() + first,
                     [base](Index offset) { return base + offset; });
    } else if (piece) {
      std::memcpy(whole.at(first), piece.data(), piece.bytes());
    } else {
      std::fill_n(whole.data<bool>() + first, count, true);
    }
  }
  job->decoders[run].reset();
  if (--job->tasks_left == 0) finish(*job);
}

void GroupLoader::finish(Job& job) {
  job.decoders.clear();
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < job.parts.size(); ++i) {
    const Part part = job.parts[i];
    Slot& slot = slots_[part.number()];
    slot.state = job.failure ? Slot::State::idle : Slot::State::done;
    if (job.failure) continue;
    slot.buffer = std::move(job.buffers[i]);
    if (part.role == Role::offsets) slot.starts = job.starts[part.node];
  }
  if (job.failure) {
    Slot& values = slots_[Part{job.leaf, Role::values}.number()];
    values.state = Slot::State::done;
    values.failure = job.failure;
  }
  start_waiting();
  changed_.notify_all();
}

}  // namespace serrate::detail
