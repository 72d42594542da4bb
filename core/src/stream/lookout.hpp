// Sleeps on a fence in a worker's place, since no thread can sleep on a fence and a mailbox at
// once.
//
// A GPU's stream may wait for another library's work for any length of time. A worker that slept
// through it would queue nothing meanwhile, and hold up a caller that needs its work queued.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "stream/mailbox.hpp"

namespace serrate::detail {

class Lookout {
 public:
  Lookout(abi::Queue& queue, Mailbox& mailbox);
  Lookout(const Lookout&) = delete;
  Lookout& operator=(const Lookout&) = delete;
  ~Lookout();

  /// Sounds the mailbox's alarm once `fence` is reached or has failed, and perhaps also earlier,
  /// for a fence that was given before.
  void watch(std::shared_ptr<abi::Fence> fence);

 private:
  void serve(abi::Queue& queue, Mailbox& mailbox);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<abi::Fence> next_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace serrate::detail
