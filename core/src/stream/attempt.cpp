#include "stream/attempt.hpp"

#include <algorithm>
#include <new>
#include <unordered_map>
#include <utility>

#include "device/counters.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

class DeviceProbe final : public Probe {
 public:
  DeviceProbe(Evaluator& evaluator, Index position) : evaluator_(&evaluator), position_(position) {}

  Index position() const override { return position_; }

  Index operator()(const Column& column) override {
    const Column value = column.is_uniform() ? column : element(column, position_);
    return evaluator_->resolve(size_from(value));
  }

 private:
  Evaluator* evaluator_;
  Index position_;
};

/// If `node` is a part of a part of a buffer, gives the parts in between their share of that
/// buffer, so that `node` needs no copy either.
void share_outer_parts(Evaluator& evaluator, const Node& node) {
  const auto is_part = [](const Node& one) { return !one.buffer && one.kind == Node::Kind::shift; };
  if (!is_part(node) || !is_part(*node.inputs[0])) return;
  const NodePtr outer = node.inputs[0];
  share_outer_parts(evaluator, *outer);
  if (!is_part(*outer) || !outer->inputs[0]->buffer) return;
  evaluator.resolve(outer->start);
  evaluator.resolve(outer->size);
  Evaluator::try_view(*outer);
}

}  // namespace

FailurePtr Attempt::failure_from(const std::exception_ptr& thrown, const Launcher& launcher) {
  auto failure = std::make_shared<Failure>();
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    failure->facts = error.facts();
  } catch (const std::bad_alloc&) {
    failure->facts = {.kind = ErrorKind::memory, .cause = "the host is out of memory"};
  } catch (const std::exception& error) {
    failure->facts = {.kind = ErrorKind::device, .cause = error.what()};
  }
  failure->facts.operation = launcher.origin.name;
  failure->facts.called_at = launcher.origin.site;
  failure->facts.device = to_string(launcher.stream().memory->device());
  failure->sequence = launcher.origin.sequence;
  return failure;
}

void Attempt::issue(std::vector<std::shared_ptr<Target>> targets,
                    const std::vector<VerdictPtr>& checks,
                    std::span<const VerdictPtr> later_checks) {
  targets_ = std::move(targets);
  for (const VerdictPtr& check : checks) list(check);
  for (const auto& target : targets_) {
    for (const VerdictPtr& earlier : target->outcome->after) list(earlier);
  }
  plan(later_checks);
  for (; decided_ < verdicts_.size();) {
    const VerdictPtr verdict = verdicts_[decided_];
    if (verdict->check) run_check(verdict);
    ++decided_;
    if (batch_.empty()) conclude();
  }
  run_targets();

  fence_ = evaluator_->launcher().fence();
  for (const auto& target : targets_) {
    target->columns = {};
    target->sizes = {};
    if (target->delivery != Target::Delivery::none) target->fence = fence_;
    verdicts_.push_back(target->outcome);
  }
  decided_ = verdicts_.size();
  if (batch_.empty()) conclude();
  for (const VerdictPtr& verdict : verdicts_) verdict->progress = Verdict::Progress::in_flight;
}

void Attempt::list(const VerdictPtr& verdict) {
  if (verdict->is_settled()) {
    follows_failure_ = follows_failure_ || !verdict->has_passed();
  } else if (verdict->stream != evaluator_->launcher().stream().id) {
    // The other worker may in turn be waiting for a verdict that is in flight here.
    finish_earlier_();
    verdict->published->wait_uninterrupted();
    list(verdict);
  } else if (verdict->progress == Verdict::Progress::in_flight) {
    ++counters().size_readbacks;
    finish_earlier_();
    follows_failure_ = follows_failure_ || verdict->failure();
  } else if (verdict->progress == Verdict::Progress::untouched) {
    verdict->progress = Verdict::Progress::listed;
    for (const VerdictPtr& earlier : verdict->after) list(earlier);
    verdicts_.push_back(verdict);
  }
}

void Attempt::plan(std::span<const VerdictPtr> later_checks) {
  if (follows_failure_) return;
  std::vector<Column> results;
  for (const auto& target : targets_) {
    results.insert(results.end(), target->columns.begin(), target->columns.end());
    results.insert(results.end(), target->sizes.begin(), target->sizes.end());
  }
  std::vector<Column> faults;
  std::vector<Verdict*> checked;
  for (const VerdictPtr& verdict : verdicts_) {
    if (verdict->check) faults.push_back(checked.emplace_back(verdict.get())->check->fault);
  }
  if (results.empty() && faults.empty()) return;
  // Blocks keep no intermediate, so a later run for these checks would do much of the work again.
  std::unordered_map<const Verdict*, bool> known;
  const auto is_sound = [&](const auto& self, Verdict& verdict) -> bool {
    if (verdict.is_settled()) return verdict.has_passed();
    if (verdict.stream != evaluator_->launcher().stream_id()) return false;
    if (verdict.progress != Verdict::Progress::untouched)
      return verdict.progress == Verdict::Progress::listed;
    if (const auto found = known.find(&verdict); found != known.end()) return found->second;
    const bool sound = std::ranges::all_of(
        verdict.after, [&](const VerdictPtr& earlier) { return self(self, *earlier); });
    if (sound && verdict.check) faults.push_back(checked.emplace_back(&verdict)->check->fault);
    return known[&verdict] = sound;
  };
  for (const VerdictPtr& check : later_checks) is_sound(is_sound, *check);
  for (const std::size_t passed : evaluator_->planner().start(results, faults))
    checked[passed]->check.reset();
}

FailurePtr Attempt::failure_of(const std::function<void()>& work) {
  try {
    try {
      work();
    } catch (const MemoryError&) {
      // Attempts on the device keep the inputs of their checks, to explain a failure.
      finish_earlier_();
      work();
    }
  } catch (const std::exception&) {
    return failure_from(std::current_exception(), evaluator_->launcher());
  }
  return nullptr;
}

void Attempt::run_check(const VerdictPtr& verdict) {
  const Column& fault = verdict->check->fault;
  if (!batch_.empty()) {
    const bool joins =
        !follows_failure_ && batch_.size() < max_batch && evaluator_->is_within_reach(fault);
    if (!joins) settle_batch();
  }
  if (verdict->inherited()) return;
  bool sizes_are_wrong = false;
  verdict->own_failure = failure_of([&] {
    evaluator_->launcher().origin = fault.node()->origin;
    if (fault.node()->kind == Node::Kind::size) {
      sizes_are_wrong = evaluator_->resolve(size_from(fault)) != 0;
    } else if (evaluator_->resolve(fault.size()) > 0) {
      evaluator_->prepare(fault);
      batch_.push_back(verdict);
    }
  });
  if (!sizes_are_wrong) return;
  // Explaining may launch kernels, so the checks before this one must have passed.
  if (!batch_.empty()) settle_batch();
  if (!verdict->inherited()) verdict->own_failure = explain(*verdict->check, 0);
}

std::vector<Evaluator::Fault> Attempt::batch_faults() const {
  std::vector<Evaluator::Fault> faults;
  for (const VerdictPtr& verdict : batch_) {
    faults.push_back({verdict->check->fault, first_fault_ + static_cast<int>(faults.size())});
  }
  return faults;
}

void Attempt::settle_batch() {
  const FailurePtr failure = failure_of([&] { evaluator_->materialize({}, batch_faults()); });
  evaluator_->launcher().wait_for_readback();
  if (failure) {
    for (const VerdictPtr& verdict : batch_) verdict->own_failure = failure;
  }
  read_batch();
}

void Attempt::read_batch() {
  std::vector<std::optional<Index>> positions;
  abi::ErrorChannel& channel = evaluator_->launcher().queue().errors();
  for (const Evaluator::Fault& fault : batch_faults())
    positions.push_back(channel.take(fault.number));

  const std::size_t decided = decided_;
  const std::vector<VerdictPtr> batch = std::exchange(batch_, {});
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!positions[i]) continue;
    // A check may fail only because an earlier one did, and then its data is not to be probed.
    decided_ = static_cast<std::size_t>(std::ranges::find(verdicts_, batch[i]) - verdicts_.begin());
    conclude();
    if (!batch[i]->inherited()) batch[i]->own_failure = explain(*batch[i]->check, *positions[i]);
  }
  decided_ = decided;
  conclude();
}

FailurePtr Attempt::explain(const Check& check, Index position) {
  auto failure = std::make_shared<Failure>();
  ErrorFacts& facts = failure->facts;
  try {
    DeviceProbe probe(*evaluator_, position);
    facts = check.explain(probe);
  } catch (const Error& error) {
    facts.kind = error.facts().kind;
    facts.cause = text("the data is wrong at position ", position,
                       ", and looking closer failed: ", error.facts().cause);
  }
  add_context(facts, check.context);
  failure->sequence = check.sequence;
  return failure;
}

void Attempt::conclude() {
  for (; concluded_ < decided_; ++concluded_) {
    Verdict& verdict = *verdicts_[concluded_];
    FailurePtr failure = verdict.inherited();
    if (!failure && verdict.own_failure) {
      failure = verdict.own_failure;
      mailbox_->report(failure);
    }
    verdict.settle(std::move(failure));
  }
}

void Attempt::run_targets() {
  const auto within_reach = [&](const std::shared_ptr<Target>& target) {
    return std::ranges::all_of(
               target->sizes,
               [&](const Size& size) { return evaluator_->is_within_reach(size); }) &&
           std::ranges::all_of(target->columns, [&](const Column& column) {
             return evaluator_->is_within_reach(column);
           });
  };
  if (!batch_.empty() && (follows_failure_ || !std::ranges::all_of(targets_, within_reach))) {
    settle_batch();
  }

  std::vector<std::shared_ptr<Target>> live = targets_;
  std::erase_if(live, [](const auto& target) { return target->outcome->inherited() != nullptr; });
  if (!failure_of([&] { compute(live); })) return;
  // One array that cannot be computed must not take the checks or the other arrays with it.
  if (!batch_.empty()) settle_batch();
  for (const auto& target : live) {
    if (target->outcome->inherited()) continue;
    target->outcome->own_failure = failure_of([&] { compute({&target, 1}); });
  }
}

void Attempt::compute(std::span<const std::shared_ptr<Target>> targets) {
  std::vector<Column> columns;
  for (const auto& target : targets) {
    for (const Size& size : target->sizes) evaluator_->resolve(size);
    columns.insert(columns.end(), target->columns.begin(), target->columns.end());
    if (target->delivery != Target::Delivery::on_device) continue;
    for (const Column& column : target->columns) share_outer_parts(*evaluator_, *column.node());
  }
  const bool reads_one = columns.size() == 1 && targets[0]->delivery == Target::Delivery::on_host;
  const Launcher::Listening listening(evaluator_->launcher(), reads_one);
  evaluator_->materialize_results(columns, batch_faults());
  deliver(targets);
}

void Attempt::deliver(std::span<const std::shared_ptr<Target>> targets) {
  std::vector<Buffer> wanted;
  for (const auto& target : targets) {
    if (target->delivery == Target::Delivery::none) continue;
    target->buffers.clear();
    for (const Column& column : target->columns)
      target->buffers.push_back(evaluator_->buffer(column));
    if (target->delivery != Target::Delivery::on_host) continue;
    wanted.insert(wanted.end(), target->buffers.begin(), target->buffers.end());
  }
  std::vector<Buffer> copies = evaluator_->launcher().download(wanted);
  auto next = copies.begin();
  for (const auto& target : targets) {
    if (target->delivery != Target::Delivery::on_host) continue;
    for (Buffer& buffer : target->buffers) buffer = std::move(*next++);
  }
}

void Attempt::finish() { read_batch(); }

void Attempt::abandon(const FailurePtr& failure) {
  for (const auto& target : targets_) verdicts_.push_back(target->outcome);
  for (const VerdictPtr& verdict : verdicts_) {
    if (!verdict->is_settled()) verdict->settle(failure);
  }
}

}  // namespace serrate::detail
