// The pipeline behind `Chunks`: reading, uploading and handing over.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "datasets/progress_bar.hpp"
#include "datasets/read_ahead.hpp"
#include "stream/request.hpp"

namespace serrate::detail {

class ChunkFeed {
 public:
  /// Without `claim`, it reads every piece.
  ChunkFeed(const Files& files, const ChunkOptions& options, CallSite where, Claim claim = {});

  [[nodiscard]] const DataSet& data() const { return data_; }
  /// See `Chunks::next`.
  std::optional<Chunk> next();
  /// A chunk's type without rows, on the device.
  [[nodiscard]] Array empty() const { return to_backend(data_.empty, device_, data_.where); }

 private:
  using Loaded = ReadAhead::Loaded;

  void hold_back();
  [[nodiscard]] std::optional<Loaded> upload(std::optional<Loaded> loaded) const;
  [[nodiscard]] Chunk hand_over(Chunk chunk) const;

  DataSet data_;
  Device device_;
  /// A GPU's chunks arrive on a stream of their own, beside the one that computes.
  std::optional<Stream> uploads_;
  ReadAhead reader_;
  std::mutex calling_;
  std::optional<Loaded> uploading_;
  std::shared_ptr<Completion> earlier_work_;
  std::optional<ProgressBar> progress_;
};

}  // namespace serrate::detail
