// A cluster over MPI. This header is compiled with the program's own MPI, so serrate itself is
// built and loaded without one.
#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "serrate/cluster.hpp"
#include "serrate/error.hpp"

namespace serrate {

/// Uses a duplicate of the communicator, so its messages never meet the program's.
class MpiTransport final : public Transport {
 public:
  /// All ranks of `communicator` must call this.
  /// @throws ValueError unless MPI was started with `MPI_THREAD_MULTIPLE`.
  explicit MpiTransport(MPI_Comm communicator) {
    int is_started = 0;
    int level = MPI_THREAD_SINGLE;
    check(MPI_Initialized(&is_started));
    if (is_started != 0) check(MPI_Query_thread(&level));
    if (level != MPI_THREAD_MULTIPLE) {
      raise({.cause = "a cluster needs MPI with several threads",
             .hint = "start it with MPI_Init_thread and MPI_THREAD_MULTIPLE"});
    }
    check(MPI_Comm_dup(communicator, &communicator_));
    check(MPI_Comm_rank(communicator_, &place_.rank));
    check(MPI_Comm_size(communicator_, &place_.size));
    MPI_Comm node = MPI_COMM_NULL;
    check(MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    check(MPI_Comm_rank(node, &place_.local_rank));
    check(MPI_Comm_free(&node));
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  ~MpiTransport() override {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended == 0) MPI_Comm_free(&communicator_);
  }

  [[nodiscard]] Place place() const override { return place_; }

  Test send(const Index& value, int destination, int tag) override {
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Isend(&value, 1, MPI_INT64_T, destination, tag, communicator_, &request));
    return [request]() mutable { return has_ended(request); };
  }

  std::optional<Message> try_receive(int tag) override {
    int has_arrived = 0;
    MPI_Message matched = MPI_MESSAGE_NULL;
    MPI_Status status{};
    check(MPI_Improbe(MPI_ANY_SOURCE, tag, communicator_, &has_arrived, &matched, &status));
    if (has_arrived == 0) return std::nullopt;
    Message message{status.MPI_SOURCE};
    check(MPI_Mrecv(&message.value, 1, MPI_INT64_T, &matched, MPI_STATUS_IGNORE));
    return message;
  }

  Test all_gather(std::span<const std::byte> mine, std::span<std::byte> all,
                  std::span<const int> sizes) override {
    const auto starts = std::make_shared<std::vector<int>>(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), starts->begin(), 0);
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Iallgatherv(mine.data(), static_cast<int>(mine.size()), MPI_BYTE, all.data(),
                          sizes.data(), starts->data(), MPI_BYTE, communicator_, &request));
    return [request, starts]() mutable { return has_ended(request); };
  }

 private:
  static void check(int code) {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> reason{};
    int length = 0;
    MPI_Error_string(code, reason.data(), &length);
    raise({.kind = ErrorKind::device, .cause = std::string("MPI failed: ") + reason.data()});
  }

  static bool has_ended(MPI_Request& request) {
    int flag = 0;
    check(MPI_Test(&request, &flag, MPI_STATUS_IGNORE));
    return flag != 0;
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  Place place_;
};

/// The cluster of a communicator's ranks, all of which must call this. Its collectives must have
/// ended before `MPI_Finalize`.
[[nodiscard]] inline Cluster mpi_cluster(MPI_Comm communicator = MPI_COMM_WORLD) {
  return Cluster(std::make_shared<MpiTransport>(communicator));
}

}  // namespace serrate
