#include "datasets/analysis.hpp"

#include <algorithm>
#include <utility>

#include "array/array_state.hpp"
#include "datasets/totals.hpp"
#include "support/access.hpp"

namespace serrate {
namespace detail {
namespace {

/// The work on one chunk, which has been started.
struct ChunkWork {
  AsyncResult totals;
  std::size_t places = 0;
  std::function<Supplied(std::size_t place)> part{};
};

/// Gives the totals to the worker in one request, with the values that the analysis has kept aside.
AsyncResult start_totals(const Totals& totals, Device device) {
  std::vector<ArrayPtr> arrays = StreamState::current(device)->unstarted_values().take();
  const auto is_total = [&](const ArrayPtr& array) {
    return std::ranges::any_of(totals.partials(), [&](const Partial& partial) {
      return Access::state(partial.value) == array;
    });
  };
  std::erase_if(arrays, is_total);
  for (const Partial& partial : totals.partials()) arrays.push_back(Access::state(partial.value));
  start(arrays);
  return evaluate(values_of(totals.partials()));
}

/// Does `step`. An error that names no file, from a chunk of several, is looked for again in each
/// by itself.
void naming_the_file(const std::function<void()>& step, const ChunkWork& work,
                     const Analysis& analysis, const ChunkFeed& feed) {
  try {
    step();
  } catch (const std::exception& error) {
    // What comes through a function in Python is no `Error` any more, but has its text.
    const bool lacks_file =
        std::string_view(error.what()).find(joined_chunk_hint) != std::string_view::npos;
    for (std::size_t i = 0; lacks_file && work.part && i < work.places; ++i)
      evaluate(values_of(analysis(feed.hand_over(work.part(i)).data))).wait(feed.data().where);
    throw;
  }
}

void finish(const ChunkWork& work, const Analysis& analysis, const ChunkFeed& feed) {
  naming_the_file([&] { work.totals.wait(feed.data().where); }, work, analysis, feed);
}

}  // namespace

std::vector<Partial> run_analysis(const Analysis& analysis, ChunkFeed& feed) {
  Totals totals(feed.data().where);
  // The feed has already waited for the older of these, so looking for its error costs nothing.
  ChunkWork older;
  ChunkWork newer;
  while (std::optional<Supplied> chunk = feed.next()) {
    finish(older, analysis, feed);
    ChunkWork work{{}, chunk->places.size(), std::move(chunk->part)};
    naming_the_file([&] { totals.add(analysis(chunk->data)); }, work, analysis, feed);
    work.totals = start_totals(totals, feed.device());
    older = std::exchange(newer, std::move(work));
  }
  if (newer.places == 0) {
    totals.add(analysis(feed.empty()));
    newer.totals = start_totals(totals, feed.device());
  }
  finish(older, analysis, feed);
  finish(newer, analysis, feed);
  return totals.partials();
}

}  // namespace detail

std::vector<Array> accumulate(const Analysis& analysis, const Files& files,
                              const ChunkOptions& options, CallSite where) {
  using namespace detail;
  ChunkFeed feed(files, options, where, ChunkFeed::Sizing::suits_device);
  return values_of(run_analysis(analysis, feed));
}

}  // namespace serrate
