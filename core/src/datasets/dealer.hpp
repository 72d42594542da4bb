// Hands out the pieces of one analysis on demand.
#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "serrate/cluster.hpp"

namespace serrate::detail {

/// A counter on rank 0, where a thread answers the other ranks however busy the rank itself is. It
/// must last until every rank has made its last call, and calls on one rank must not overlap.
class Dealer {
 public:
  /// `round` keeps its messages apart from those of the analyses before and after.
  Dealer(std::shared_ptr<Transport> transport, Index round);
  Dealer(const Dealer&) = delete;
  Dealer& operator=(const Dealer&) = delete;
  ~Dealer();

  /// A number that no rank has had yet.
  Index claim() { return ask(Request::claim); }
  /// From now on, every rank is given numbers beyond any data set.
  void cancel() { ask(Request::cancel); }

 private:
  enum class Request : std::uint8_t { claim, cancel };

  Index ask(Request request);
  Index answer(Request request);
  void serve();

  std::shared_ptr<Transport> transport_;
  bool is_host_;
  int request_tag_;
  int answer_tag_;
  std::atomic<Index> next_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::thread server_;
};

}  // namespace serrate::detail
