#include "datasets/dealer.hpp"

#include "datasets/polling.hpp"
#include "device/allowance.hpp"
#include "device/waiting.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

constexpr Index rounds_with_own_tags = 16384;

}  // namespace

Dealer::Dealer(std::shared_ptr<Transport> transport, Index round)
    : transport_(std::move(transport)),
      is_host_(transport_->place().rank == 0),
      request_tag_(2 * static_cast<int>(round % rounds_with_own_tags)),
      answer_tag_(request_tag_ + 1) {
  if (is_host_ && transport_->place().size > 1) server_ = std::thread([this] { serve(); });
}

Dealer::~Dealer() {
  is_ending_ = true;
  const Unlocked unlocked;
  if (server_.joinable()) server_.join();
}

Index Dealer::answer(Request request) {
  return request == Request::claim ? next_++ : (next_ = INT64_MAX / 2);
}

Index Dealer::ask(Request request) {
  if (is_host_) return answer(request);
  const auto question = static_cast<Index>(request);
  poll_until(transport_->send(question, 0, request_tag_));
  std::optional<Transport::Message> reply;
  poll_until([&] { return (reply = transport_->try_receive(answer_tag_)).has_value(); });
  return reply->value;
}

void Dealer::serve() {
  use_all_cores();
  try {
    while (true) {
      std::optional<Transport::Message> question;
      poll_until([&] { return is_ending_ || (question = transport_->try_receive(request_tag_)); });
      if (!question) return;
      const Index reply = answer(static_cast<Request>(question->value));
      poll_until(transport_->send(reply, question->source, answer_tag_));
    }
  } catch (const std::exception& error) {
    // The other ranks would wait for ever, and a launcher ends them all when one dies.
    log(LogLevel::error, text("rank 0 can no longer answer the others: ", error.what()));
    std::terminate();
  }
}

}  // namespace serrate::detail
