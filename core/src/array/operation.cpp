#include "array/operation.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "array/exits.hpp"
#include "graph/source.hpp"
#include "layout/describe.hpp"
#include "support/access.hpp"

namespace serrate::detail {
namespace {

std::atomic<std::uint64_t> operations_called = 0;

/// What one pending operation is taken to hold, so that many small ones are bounded too.
constexpr Index operation_bytes = 8192;

bool raises_at_each_call() {
  static const bool enabled = [] {
    const std::string setting = environment("SERRATE_SYNC");
    return !setting.empty() && setting != "0";
  }();
  return enabled;
}

const Array* array_in(const Array& array) { return &array; }
const Array* array_in(const Operand& operand) { return std::get_if<Array>(&operand.value); }

template <class Operands>
std::shared_ptr<StreamState> stream_for(const Operands& operands, const char* name,
                                        CallSite where) {
  std::optional<Device> device;
  for (const auto& operand : operands) {
    const Array* array = array_in(operand);
    if (array == nullptr) continue;
    if (device && *device != array->device()) {
      raise({.cause = text("the arrays are on different devices, ", to_string(*device), " and ",
                           to_string(array->device())),
             .hint = "move one of them with to_backend",
             .operation = name,
             .called_at = where});
    }
    device = array->device();
  }
  return StreamState::current(device.value_or(Device()));
}

/// Whether the numbers of a small layout may be those of another array, and change with them.
bool is_view(const Layout& layout) {
  const Node::Kind kind = innermost(layout).as<Leaf>()->values.node()->kind;
  return kind == Node::Kind::stored || kind == Node::Kind::shift;
}

/// An array's outer dimension is regular, also if the array as a whole may be missing. Parameters
/// belong to its items or to a single record, so the nodes around those have none.
Layout with_regular_outside(const Layout& layout) {
  const auto [content, valid] = unwrap(layout);
  const List* list = as_lists(content);
  if (list != nullptr && !list->is_regular())
    return make_option(valid, make_regular(1, list->segments.total(), list->content));
  if (!layout.has_parameters()) return layout;
  return make_option(valid,
                     content.as<Record>() != nullptr ? content : content.with_parameters({}));
}

}  // namespace

Operation::Operation(const char* name, CallSite where, std::shared_ptr<StreamState> stream)
    : outer_(static_cast<const Operation*>(enclosing())),
      origin_(outer_ != nullptr ? outer_->origin_ : Origin{name, where, ++operations_called}),
      stream_(std::move(stream)),
      scope_(origin_, stream_->id()),
      span_({name, "call", where}) {}

Operation::Operation(const char* name, CallSite where, Device device)
    : Operation(name, where, StreamState::current(device)) {}

Operation::Operation(const char* name, CallSite where, std::span<const Array> operands)
    : Operation(name, where, stream_for(operands, name, where)) {
  layouts_.reserve(operands.size());
  for (const Array& array : operands) add(array);
}

Operation::Operation(const char* name, CallSite where, std::span<const Operand> operands)
    : Operation(name, where, stream_for(operands, name, where)) {
  layouts_.reserve(operands.size());
  for (const Operand& operand : operands) {
    if (const Array* array = array_in(operand)) {
      add(*array);
    } else {
      const Scalar number = std::get<Scalar>(operand.value);
      layouts_.push_back(make_leaf(constant(number, number.dtype())));
    }
  }
}

Operation::~Operation() = default;

const Operation& Operation::current() { return static_cast<const Operation&>(*innermost()); }

void Operation::add(const Array& operand) {
  const ArrayPtr& state = Access::state(operand);
  for (Recording* recording : Recording::active()) recording->note_operand(state);
  if (state->stream != stream_)
    guard_exit(state->layout(), Exit::transfer, origin_.name, origin_.site);
  const bool is_here = operand.device() == stream_->device();
  add(is_here ? operand_on(state, *stream_) : transfer(state, *stream_));
  tallies_ = tallies_ || state->is_tally;
  loan_ = std::max(loan_, is_here ? state->loan : std::min(state->loan, Loan::moved));
  lineage_.add(*state, layouts_.back(), *stream_);
}

void Operation::add(const Contents& operand) {
  layouts_.push_back(operand.layout);
  if (operand.verdict && !operand.verdict->has_passed()) verdicts_.push_back(operand.verdict);
  watched_ = Verdict::first_to_fail(watched_, operand.watched);
  depth_ = std::max(depth_, operand.depth + 1);
  since_ = std::min({since_, operand.since, stream_->intake()});
}

void Operation::require_values(bool joins_items) {
  for (Layout& layout : layouts_) {
    const Option* option = layout.as<Option>();
    if (option == nullptr || layout.max_depth() > 0) continue;
    // None itself has no other type to take.
    if (const Leaf* leaf = option->content.as<Leaf>(); leaf != nullptr && leaf->is_unknown)
      continue;
    Column has_items;
    for (const Layout& other : layouts_) {
      if (dimensions(other) == 0) continue;
      const Column has_own =
          joins_items ? Column(detail::innermost(other).length()) > 0 : truth(true);
      has_items = has_items ? has_items & has_own : has_own;
    }
    if (!has_items) return;
    require(opposite(element(option->valid, 0)) & has_items, [](Probe&) {
      return ErrorFacts{.kind = ErrorKind::type,
                        .cause = "a missing value, such as the maximum of nothing, meets an array",
                        .hint = "fill_none gives it a value"};
    });
    layout = Layout(option->content);
  }
}

Layout Operation::bring(const Array& array) {
  add(array);
  return layouts_.back();
}

Column Operation::adopt(const Buffer& buffer) const {
  stream_->take_in(static_cast<Index>(buffer.bytes()));
  if (stream_->device() == Device()) return stored(stream_->mailbox().borrow(buffer));
  return uploaded(buffer);
}

Column Operation::copy_in(const void* data, DType dtype, Index count) const {
  const Buffer buffer = DeviceMemory::of(Device()).allocate_for_caller(dtype, count);
  if (dtype == DType::boolean) {
    // Kernels rely on a boolean being 0 or 1, which a view of other bytes need not be.
    const auto* bytes = static_cast<const std::uint8_t*>(data);
    std::transform(bytes, bytes + count, buffer.data<bool>(),
                   [](std::uint8_t byte) { return byte != 0; });
  } else if (count > 0) {
    std::memcpy(buffer.data(), data, buffer.bytes());
  }
  return adopt(buffer);
}

Array Operation::finish(const Layout& layout) const {
  verdicts_ = {Verdict::all_of(std::move(verdicts_), stream_->id())};
  stream_->take_in(operation_bytes);
  auto state = std::make_shared<ArrayState>(
      stream_, Contents{with_regular_outside(layout), verdicts_[0], depth_, since_, watched_});
  state->loan = loan_;
  state->is_tally =
      (tallies_ || lineage_.summarizes()) && is_small(state->contents.layout) && !is_view(layout);
  state->provenance = lineage_.of(state->contents.layout, scope_.keeps_to_rows());
  for (Recording* recording : Recording::active()) recording->note_result(state);
  if (outer_ != nullptr) return Access::wrap(std::move(state));
  if (!layout.has_lists() || state->provenance.is_summary) stream_->unstarted_values().add(state);
  if (state->is_tally && Recording::active().empty()) stream_->unstarted_tallies().add(state);
  Array result = Access::wrap(std::move(state));
  if (raises_at_each_call()) evaluate(result).wait(origin_.site);
  return result;
}

ErrorFacts Operation::context() const {
  if (outer_ != nullptr) return outer_->context();
  constexpr std::size_t most_shown = 4;
  std::string arguments;
  for (std::size_t i = 0; i < std::min(layouts_.size(), most_shown); ++i) {
    arguments += text(i == 0                     ? ""
                      : i + 1 == layouts_.size() ? " and "
                                                 : ", ",
                      brief_type(layouts_[i]));
  }
  if (layouts_.size() > most_shown)
    arguments += text(" and ", layouts_.size() - most_shown, " more");
  return {.operation = detail ? text(origin_.name, " ", detail()) : origin_.name,
          .arguments = std::move(arguments),
          .device = to_string(stream_->device()),
          .called_at = origin_.site};
}

void Operation::describe(ErrorFacts& facts) const {
  add_context(facts, context());
  lineage_.locate(facts);
}

void Operation::add_check(const Column& fault, Explanation explain) const {
  require(Check{fault, std::move(explain), context(), origin_.sequence});
}

void require(Check check) {
  if (check.fault.constant() == 0) return;
  for (Recording* recording : Recording::active()) recording->note_check(check);
  const Operation& operation = Operation::current();
  // A check follows those before it, which may be what makes its own inputs safe to compute.
  std::erase(operation.verdicts_, nullptr);
  const auto verdict =
      std::make_shared<Verdict>(operation.stream_->id(), std::move(operation.verdicts_));
  check.explain = operation.lineage_.locating(check.fault, std::move(check.explain));
  verdict->check = std::make_unique<Check>(std::move(check));
  operation.verdicts_ = {verdict};
  operation.stream_->add_check(verdict);
}

void require_room(const Size& count, const char* things) {
  // Each of them needs at least the number of its list.
  const Index limit = Operation::current().stream().memory().limit();
  const Size most = limit / static_cast<Index>(sizeof(std::int32_t));
  require((most < count) | (count < 0), [=](Probe& at) {
    const Index found = at(count);
    const bool is_exact = found >= 0 && found < INT64_MAX;
    return ErrorFacts{
        .kind = ErrorKind::memory,
        .cause = is_exact ? text(found, " ", things, " are too many to hold in ", limit, " bytes")
                          : text("there are more than 9.2e18 ", things, ", too many to count"),
        .value = is_exact ? std::optional(found) : std::nullopt};
  });
}

}  // namespace serrate::detail
