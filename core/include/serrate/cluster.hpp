// One analysis on many processes. `serrate/mpi.hpp` connects them through MPI.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "serrate/accumulate.hpp"

namespace serrate {

/// The messages that a cluster needs. Several threads call it at once, and no call may block.
class Transport {
 public:
  struct Place {
    int rank = 0;
    int size = 1;
    /// The rank among the processes of the same node.
    int local_rank = 0;
  };
  struct Message {
    int source = 0;
    Index value = 0;
  };
  /// Advances an operation, and tells whether it has ended. It is not called again after that.
  using Test = std::function<bool()>;

  virtual ~Transport() = default;
  [[nodiscard]] virtual Place place() const = 0;
  /// Starts sending `value`, which lasts until the operation ends. Tags are below 32,768.
  virtual Test send(const Index& value, int destination, int tag) = 0;
  /// A message with that tag from any rank, if one has arrived.
  virtual std::optional<Message> try_receive(int tag) = 0;
  /// Starts filling `all` with every rank's `mine`, in the order of the ranks. The three
  /// spans last until the operation ends.
  virtual Test all_gather(std::span<const std::byte> mine, std::span<std::byte> all,
                          std::span<const int> sizes) = 0;
};

namespace detail {
class Collectives;
}

/// Results that are being combined over a cluster. Every rank gets the same values, or the same
/// error: that of the lowest rank that had one.
class Reduction : public AsyncResult {
 public:
  /// Waits, and gives the combined values on the CPU.
  [[nodiscard]] std::vector<Array> get(CallSite where = Here::current()) const;

 private:
  friend detail::Collectives;
  Reduction(AsyncResult result, std::shared_ptr<const std::vector<Array>> values,
            std::shared_ptr<detail::Collectives> owner);

  std::shared_ptr<const std::vector<Array>> values_;
  std::shared_ptr<detail::Collectives> owner_;
};

/// The processes of one job. All must call its collectives in the same order. A handle: the last
/// one, or the last `Reduction`, waits for the collectives that are under way.
class Cluster {
 public:
  explicit Cluster(std::shared_ptr<Transport> transport);

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;

  /// The GPU, of any vendor, whose place among the node's is the local rank, or else the CPU. The
  /// variable `SERRATE_DEVICE` overrides that.
  [[nodiscard]] Device device() const;

  /// As `serrate::accumulate`, with each row group going to the first rank that has room for it.
  /// It returns once this rank has no more to do. Every error, also one that `analysis` throws,
  /// stops all ranks early and is raised by the result.
  [[nodiscard]] Reduction accumulate(const Analysis& analysis, const Files& files,
                                     ChunkOptions options = {},
                                     CallSite where = Here::current()) const;

  /// The same for `serrate::accumulate_pieces`.
  [[nodiscard]] Reduction accumulate_pieces(const PieceAnalysis& analysis, Index pieces,
                                            CallSite where = Here::current()) const;

  /// Combines each of `values` with those of the other ranks. Waits neither for them nor for the
  /// device.
  [[nodiscard]] Reduction all_reduce(const std::vector<Partial>& values,
                                     CallSite where = Here::current()) const;

 private:
  std::shared_ptr<detail::Collectives> collectives_;
};

}  // namespace serrate
