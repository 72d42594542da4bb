#include "serrate/cluster.hpp"

#include <algorithm>
#include <climits>
#include <mutex>
#include <numeric>
#include <thread>

#include "array/array_state.hpp"
#include "array/exits.hpp"
#include "datasets/analysis.hpp"
#include "datasets/dealer.hpp"
#include "datasets/pieces.hpp"
#include "datasets/polling.hpp"
#include "datasets/report.hpp"
#include "datasets/totals.hpp"
#include "device/allowance.hpp"
#include "stream/result_state.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

namespace serrate {
namespace detail {
namespace {

/// The report of the exception that is being handled.
Report failure_report(CallSite where) {
  try {
    throw;
  } catch (const Error& error) {
    return {error.facts()};
  } catch (const std::bad_alloc&) {
    return {ErrorFacts{
        .kind = ErrorKind::memory, .cause = "the host is out of memory", .called_at = where}};
  } catch (const std::exception& error) {
    return {ErrorFacts{.cause = error.what(), .called_at = where}};
  } catch (...) {
    return {ErrorFacts{.cause = "the analysis threw an unknown exception", .called_at = where}};
  }
}

/// Every rank's bytes, in the order of the ranks.
std::vector<std::string> all_gather(Transport& transport, const std::string& mine) {
  const auto ranks = static_cast<std::size_t>(transport.place().size);
  const Index size = std::ssize(mine);
  std::vector<Index> sizes(ranks);
  const auto gather = [&](auto from, auto to, const std::vector<int>& counts) {
    poll_until(transport.all_gather(std::as_bytes(from), std::as_writable_bytes(to), counts));
  };
  gather(std::span(&size, 1), std::span(sizes), std::vector<int>(ranks, sizeof size));
  const Index total = std::accumulate(sizes.begin(), sizes.end(), Index{0});
  if (total > INT_MAX)
    raise({.kind = ErrorKind::memory, .cause = "the results of all ranks together exceed 2 GiB"});
  std::string all(total, '\0');
  gather(std::span(mine), std::span(all), std::vector<int>(sizes.begin(), sizes.end()));
  std::vector<std::string> parts;
  for (std::size_t rank = 0, start = 0; rank < ranks; start += sizes[rank++])
    parts.push_back(all.substr(start, sizes[rank]));
  return parts;
}

/// Each rank folds the same reports in the same order, so all get the same bits or the same error.
std::vector<Array> reduce_reports(Transport& transport, const Report& mine, CallSite where) {
  std::string bytes;
  try {
    bytes = encode(mine, where);
  } catch (...) {
    bytes = encode(failure_report(where), where);
  }
  std::vector<Report> reports;
  for (const std::string& received : all_gather(transport, bytes)) {
    Report& report = reports.emplace_back(decode(received, where));
    if (!report.failure) continue;
    report.failure->rank = static_cast<int>(reports.size()) - 1;
    raise(std::move(*report.failure));
  }
  Totals totals(where);
  for (const Report& report : reports) {
    if (report.data_set != reports[0].data_set) {
      raise({.cause = text("the ranks were given different files: rank 0 has ", reports[0].data_set,
                           ", and rank ", &report - reports.data(), " has ", report.data_set),
             .called_at = where});
    }
    totals.add(report.results);
  }
  return to_host(values_of(totals.partials()), where);
}

}  // namespace

/// Runs a cluster's collectives in the background, in the order in which they were called.
class Collectives : public std::enable_shared_from_this<Collectives> {
 public:
  explicit Collectives(std::shared_ptr<Transport> connection)
      : transport(std::move(connection)), place(transport->place()) {}
  Collectives(const Collectives&) = delete;
  Collectives& operator=(const Collectives&) = delete;

  ~Collectives() {
    const Unlocked unlocked;
    if (latest_.joinable()) latest_.join();
  }

  /// `dealer` is kept until all ranks have reported, since until then they may ask for more.
  Reduction start(Report report, std::unique_ptr<Dealer> dealer, CallSite where) {
    const auto state = std::make_shared<ResultState>();
    state->ended = std::make_shared<Event>(nullptr);
    const auto values = std::make_shared<std::vector<Array>>();
    const std::scoped_lock lock(mutex_);
    latest_ = std::thread([=, connection = transport, earlier = std::move(latest_),
                           report = std::move(report), dealer = std::move(dealer)]() mutable {
      use_all_cores();
      if (earlier.joinable()) earlier.join();
      try {
        *values = reduce_reports(*connection, std::exchange(report, {}), where);
      } catch (...) {
        state->thrown = std::make_shared<Thrown>(std::current_exception());
      }
      dealer.reset();
      state->ended->set();
    });
    return {Access::wrap(state), values, shared_from_this()};
  }

  /// Has `work` fill in this rank's report from what a dealer hands out, and starts combining it.
  Reduction deal(const std::function<void(Report&, Dealer&)>& work, CallSite where) {
    auto dealer = std::make_unique<Dealer>(transport, rounds++);
    Report report;
    try {
      work(report, *dealer);
    } catch (...) {
      report = failure_report(where);
      const Unlocked unlocked;
      dealer->cancel();
    }
    return start(std::move(report), std::move(dealer), where);
  }

  const std::shared_ptr<Transport> transport;
  const Transport::Place place;
  std::atomic<Index> rounds = 0;

 private:
  std::mutex mutex_;
  std::thread latest_;
};

}  // namespace detail

using namespace detail;

Reduction::Reduction(AsyncResult result, std::shared_ptr<const std::vector<Array>> values,
                     std::shared_ptr<Collectives> owner)
    : AsyncResult(std::move(result)), values_(std::move(values)), owner_(std::move(owner)) {}

std::vector<Array> Reduction::get(CallSite where) const {
  wait(where);
  return *values_;
}

Cluster::Cluster(std::shared_ptr<Transport> transport) {
  if (!transport) raise({.cause = "a cluster needs a transport"});
  collectives_ = std::make_shared<Collectives>(std::move(transport));
}

int Cluster::rank() const { return collectives_->place.rank; }

int Cluster::size() const { return collectives_->place.size; }

Device Cluster::device() const {
  if (!environment("SERRATE_DEVICE").empty()) return {"auto"};
  std::vector<Device> gpus = devices();
  std::erase(gpus, Device());
  const int local_rank = collectives_->place.local_rank;
  return local_rank < std::ssize(gpus) ? gpus[local_rank] : Device();
}

Reduction Cluster::accumulate(const Analysis& analysis, const Files& files, ChunkOptions options,
                              CallSite where) const {
  const auto work = [&](Report& report, Dealer& dealer) {
    if (!options.device) options.device = device();
    if (rank() != 0) options.progress = false;
    ChunkFeed feed(files, options, where, ChunkFeed::Sizing::suits_device,
                   {[&] { return dealer.claim(); }, size()});
    report.data_set = text(counted(feed.data().rows, "row"), " in ",
                           counted(std::ssize(feed.data().pieces), "group"));
    report.results = run_analysis(analysis, feed);
  };
  return collectives_->deal(work, where);
}

Reduction Cluster::accumulate_pieces(const PieceAnalysis& analysis, Index pieces,
                                     CallSite where) const {
  const auto work = [&](Report& report, Dealer& dealer) {
    const auto claim = [&] {
      const Unlocked unlocked;
      return dealer.claim();
    };
    report.data_set = counted(pieces, "piece");
    report.results = run_pieces(analysis, pieces, claim, where);
  };
  return collectives_->deal(work, where);
}

Reduction Cluster::all_reduce(const std::vector<Partial>& values, CallSite where) const {
  const std::vector<Array> arrays = values_of(values);
  for (const Array& array : arrays) {
    detail::guard_exit(detail::Access::state(array)->layout(), detail::Exit::read, "all_reduce",
                       where);
  }
  evaluate(arrays);
  return collectives_->start({.results = values}, nullptr, where);
}

}  // namespace serrate
