#include "array/array_state.hpp"

#include <algorithm>
#include <utility>

#include "array/exits.hpp"
#include "device/process.hpp"
#include "graph/source.hpp"
#include "layout/columns.hpp"
#include "layout/sourced.hpp"
#include "support/access.hpp"

namespace serrate::detail {
namespace {

using Delivery = Target::Delivery;

/// Whether an array keeps its copy on the host, and shares the copying with others of its kind.
bool is_small_result(const ArrayState& array, const Layout& layout) {
  return !layout.has_lists() || array.is_tally || (array.loan != Loan::shared && is_small(layout));
}

std::shared_ptr<Target> make_target(const StreamState& stream, const VerdictPtr& verdict) {
  auto target = std::make_shared<Target>();
  target->outcome = std::make_shared<Verdict>(
      stream.id(), verdict ? std::vector{verdict} : std::vector<VerdictPtr>());
  target->outcome->published = std::make_unique<Event>(stream.patience());
  return target;
}

/// An array that has been submitted, with the layout whose columns are the target's.
struct Submitted {
  Started started;
  std::shared_ptr<Target> target;
  std::optional<Layout> layout;
};

/// Submits the arrays with one request to each stream. With `whole`, every field is computed, and
/// otherwise only what the layouts hold, which leaves a deferred selection of records deferred.
std::vector<Submitted> submit(std::span<const ArrayPtr> arrays, Delivery delivery, bool whole) {
  require_running();
  std::vector<Submitted> results(arrays.size());
  for (std::size_t first = 0; first < arrays.size(); ++first) {
    if (results[first].target) continue;
    StreamState& stream = *arrays[first]->stream;
    stream.make_room();
    const BuildScope scope({.name = "evaluate"}, stream.id());
    Request request;
    std::vector<std::size_t> members;
    for (std::size_t i = first; i < arrays.size(); ++i) {
      if (arrays[i]->stream.get() != &stream) continue;
      const Contents contents = arrays[i]->snapshot();
      Submitted& result = results[i];
      result.layout = whole ? packed(contents.layout) : contents.layout;
      result.target = make_target(stream, contents.verdict);
      result.target->delivery = delivery;
      list_parts(*result.layout, result.target->columns, result.target->sizes);
      if (!whole) {
        // What a source has yet to give holds no memory, and may never be needed.
        std::erase_if(result.target->columns,
                      [](const Column& part) { return is_sourced(*part.node()); });
        std::erase_if(result.target->sizes,
                      [](const Size& part) { return is_sourced(*part.node()); });
      }
      // While pending, the row numbers that an error may need would keep the whole chunk.
      if (const Column& rows = arrays[i]->provenance.rows;
          whole && delivery == Delivery::none && rows && !rows.counts_from()) {
        result.target->columns.push_back(rows);
      }
      stop_sharing_values(*result.layout);
      request.targets.push_back(result.target);
      members.push_back(i);
    }
    const std::shared_ptr<Completion> completion = stream.submit(std::move(request));
    // Only now may other work depend on the outcomes, for it will be queued behind them.
    for (const std::size_t i : members) {
      results[i].started = {completion, results[i].target->outcome};
      const std::scoped_lock lock(arrays[i]->mutex);
      if (arrays[i]->started) continue;
      arrays[i]->contents = {.layout = *results[i].layout,
                             .verdict = results[i].target->outcome,
                             .watched = arrays[i]->contents.watched};
      if (!whole) continue;
      arrays[i]->started = results[i].started;
      if (delivery == Delivery::none && is_small_result(*arrays[i], *results[i].layout)) {
        stream.unread_values().add(arrays[i]);
      }
    }
  }
  return results;
}

/// The layout of an array that has succeeded, made of the buffers that its worker has left.
Layout delivered(const Submitted& result) {
  return replace_parts(
      *result.layout,
      [&](const Column&, std::size_t n) { return stored(result.target->buffers[n]); },
      [](const Size& size) { return Size(size.resolved()); });
}

std::optional<Started> started_of(ArrayState& array) {
  const std::scoped_lock lock(array.mutex);
  return array.started;
}

/// The layout of an array that can be read without its worker.
std::optional<Layout> already_on_host(ArrayState& array) {
  const std::scoped_lock lock(array.mutex);
  if (array.on_host) return array.on_host;
  const Contents& contents = array.contents;
  if (array.stream->device() != Device()) return std::nullopt;
  if (contents.verdict && !contents.verdict->has_passed()) return std::nullopt;
  return is_resident(contents.layout) ? std::optional(contents.layout) : std::nullopt;
}

/// The stream's other small results that will be ready when the first of `asked` is, and so can
/// share its copy and its wait.
std::vector<ArrayPtr> companions(std::span<const ArrayPtr> asked) {
  constexpr std::size_t most = 1023;
  StreamState& stream = *asked[0]->stream;
  std::optional<Started> first = started_of(*asked[0]);
  if (!first && asked[0]->is_tally) {
    std::vector<ArrayPtr> tallies = stream.unstarted_tallies().take();
    std::erase_if(tallies,
                  [&](const ArrayPtr& other) { return std::ranges::count(asked, other) > 0; });
    tallies.insert(tallies.end(), asked.begin(), asked.end());
    if (tallies.size() > asked.size()) start(tallies);
    first = started_of(*asked[0]);
  }
  std::vector<ArrayPtr> ready;
  for (const ArrayPtr& value : stream.unread_values().take(most)) {
    if (std::ranges::find(asked, value) != asked.end()) continue;
    const std::scoped_lock lock(value->mutex);
    const Started& started = *value->started;
    if (started.completion->is_set()) {
      if (!value->on_host && !started.failure()) ready.push_back(value);
    } else if (first && started.completion == first->completion) {
      ready.push_back(value);
    } else {
      stream.unread_values().add(value);
    }
  }
  return ready;
}

/// The array's own worker computes only the columns that `to` cannot take from their sources.
Contents transfer_lazily(ArrayState& array, StreamState& to, Delivery delivery) {
  require_running();
  array.stream->make_room();
  const Contents contents = array.snapshot();
  Request request;
  const auto target = request.targets.emplace_back(make_target(*array.stream, contents.verdict));
  target->delivery = delivery;
  const auto import = [&](const Column& column, const Size& size) {
    if (delivery == Delivery::on_host) to.take_in(size.known_or(0) * item_size(column.dtype()));
    target->columns.push_back(column);
    return imported(column, target, target->columns.size() - 1, size);
  };
  const Layout layout = with_own_sources(contents.layout, import, target->sizes);
  array.stream->submit(std::move(request));
  return {layout, target->outcome, 1, to.intake()};
}

}  // namespace

bool is_small(const Layout& layout) {
  constexpr Index most_items = 2048;
  const Layout content = unwrap(layout).content;
  const List* list = as_lists(content);
  if (list == nullptr) return content.as<Leaf>() != nullptr;
  return list->is_regular() && list->segments.total().known_or(INT64_MAX) <= most_items &&
         is_small(list->content);
}

std::vector<Started> start(std::span<const ArrayPtr> arrays) {
  std::vector<Started> work;
  std::vector<ArrayPtr> fresh;
  for (const ArrayPtr& array : arrays) {
    if (std::optional<Started> started = started_of(*array)) {
      work.push_back(std::move(*started));
    } else {
      fresh.push_back(array);
    }
  }
  for (Submitted& submitted : submit(fresh, Delivery::none, true)) {
    work.push_back(std::move(submitted.started));
  }
  return work;
}

bool is_lazy(ArrayState& array) {
  return Source::any_exist() && !started_of(array) && has_sourced_columns(array.layout());
}

Contents transfer(const ArrayPtr& array, StreamState& to) {
  const bool same_device = array->stream->device() == to.device();
  const Delivery delivery = same_device ? Delivery::on_device : Delivery::on_host;
  if (is_lazy(*array)) return transfer_lazily(*array, to, delivery);
  const Submitted source = submit({&array, 1}, delivery, true)[0];
  const Layout layout = replace_parts(
      *source.layout,
      [&](const Column& column, std::size_t number) {
        if (!same_device) to.take_in(column.size().known_or(0) * item_size(column.dtype()));
        return imported(column, source.target, number);
      },
      [](const Size& size) { return size; });
  return {layout, source.started.outcome, 1, to.intake()};
}

Contents operand_on(const ArrayPtr& array, StreamState& stream) {
  if (array->stream.get() != &stream) {
    {
      const std::scoped_lock lock(array->mutex);
      const auto known = std::ranges::find(array->shared, stream.id(),
                                           [](const auto& view) { return view.first; });
      if (known != array->shared.end()) return known->second;
    }
    Contents view = transfer(array, stream);
    view.since = INT64_MAX;
    constexpr std::size_t most_views = 16;
    const std::scoped_lock lock(array->mutex);
    if (array->shared.size() == most_views) array->shared.erase(array->shared.begin());
    array->shared.emplace_back(stream.id(), view);
    return view;
  }

  constexpr int max_depth = 128;
  Contents contents = array->snapshot();
  if (contents.depth >= max_depth || stream.intake() - contents.since > stream.pending_intake()) {
    submit({&array, 1}, Delivery::none, false);
    contents = array->snapshot();
  }
  contents.watched = Verdict::first_to_fail(contents.watched, contents.verdict);
  // Nothing behind a failure is ever computed, so its graph would grow without end.
  if (contents.watched && contents.watched->failure()) contents.layout = hollow(contents.layout);
  return contents;
}

bool is_readable(ArrayState& array) { return already_on_host(array).has_value(); }

std::vector<Layout> read(std::span<const ArrayPtr> arrays, const char* reader, CallSite where) {
  std::vector<std::optional<Layout>> layouts;
  std::vector<ArrayPtr> wanted;
  bool must_wait = false;
  for (const ArrayPtr& array : arrays) {
    // What is printed cannot come back as a constant.
    if (reader != std::string_view("preview"))
      guard_exit(array->layout(), Exit::read, reader, where);
    layouts.push_back(already_on_host(*array));
    if (layouts.back()) continue;
    wanted.push_back(array);
    const std::optional<Started> started = started_of(*array);
    must_wait = must_wait || !started || !started->completion->is_set() ||
                array->stream->device() != Device();
  }
  const std::size_t asked_for = wanted.size();
  if (asked_for > 0 && is_small_result(*wanted[0], wanted[0]->layout())) {
    for (ArrayPtr& value : companions(wanted)) wanted.push_back(std::move(value));
  }

  const std::vector<Submitted> results = submit(wanted, Delivery::on_host, true);
  {
    std::optional<CallerWait> counted;
    if (must_wait) counted.emplace(reader, where);
    for (const Submitted& result : results) result.started.completion->wait();
  }
  FailurePtr failure;
  for (std::size_t i = 0; i < asked_for; ++i)
    failure = earliest(failure, results[i].started.failure());
  if (failure) failure->raise_at(reader, where);

  auto gap = layouts.begin();
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].started.failure()) continue;
    const Layout layout = delivered(results[i]);
    if (is_small_result(*wanted[i], *results[i].layout)) {
      const std::scoped_lock lock(wanted[i]->mutex);
      wanted[i]->on_host = layout;
    }
    if (i < asked_for) *(gap = std::find(gap, layouts.end(), std::nullopt)) = layout;
  }
  std::vector<Layout> found;
  for (std::optional<Layout>& layout : layouts) found.push_back(std::move(*layout));
  return found;
}

Layout read(const Array& array, const char* reader, CallSite where) {
  return read({&Access::state(array), 1}, reader, where)[0];
}

Array borrowing(Array array) {
  Access::state(array)->loan = Loan::shared;
  return array;
}

std::vector<Layout> read_in_place(std::span<const ArrayPtr> arrays, const char* reader,
                                  CallSite where) {
  if (arrays.empty() || arrays[0]->stream->device() == Device()) return read(arrays, reader, where);
  for (const ArrayPtr& array : arrays) guard_exit(array->layout(), Exit::read, reader, where);
  const std::vector<Submitted> results = submit(arrays, Delivery::on_device, true);
  const CallerWait counted(reader, where);
  FailurePtr failure;
  for (const Submitted& result : results) {
    result.started.completion->wait();
    failure = earliest(failure, result.started.failure());
  }
  if (failure) failure->raise_at(reader, where);
  std::vector<Layout> layouts;
  for (const Submitted& result : results) layouts.push_back(delivered(result));
  return layouts;
}

void read_sizes(const ArrayPtr& array, std::vector<Size> sizes, const char* reader,
                CallSite where) {
  std::erase_if(sizes, [](const Size& size) { return size.is_known(); });
  if (sizes.empty()) return;
  for (const Size& size : sizes) guard_exit(size, Exit::length, reader, where);
  require_running();
  const VerdictPtr verdict = array->snapshot().verdict;
  const bool sound = !verdict || verdict->has_passed();
  if (sound && std::ranges::all_of(sizes, &Size::is_resolved)) return;

  Request request;
  const auto target = request.targets.emplace_back(make_target(*array->stream, verdict));
  target->sizes = std::move(sizes);
  const Started started{array->stream->submit(std::move(request)), target->outcome};
  const CallerWait counted(reader, where);
  started.completion->wait();
  if (const FailurePtr failure = started.failure()) failure->raise_at(reader, where);
}

}  // namespace serrate::detail
