// Chunks that are read whole before they are handed over: those of Arrow IPC files, and of Parquet
// files with unusual types.
#pragma once

#include <optional>

#include "datasets/read_ahead.hpp"

namespace serrate::detail {

class DecodedChunks final : public ChunkSupply {
 public:
  /// See `ReadAhead`.
  DecodedChunks(const DataSet& data, Sharing sharing, Division division, int readers,
                Device device);

  std::optional<Supplied> next() override;

 private:
  [[nodiscard]] std::optional<Supplied> upload(std::optional<Supplied> chunk) const;

  CallSite where_;
  Device device_;
  /// A GPU's chunks arrive on a stream of their own, beside the one that computes.
  std::optional<Stream> uploads_;
  ReadAhead reader_;
  std::optional<Supplied> uploading_;
};

}  // namespace serrate::detail
