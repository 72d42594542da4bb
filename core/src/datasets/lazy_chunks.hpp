// Chunks of Parquet files that read a column only when it is used.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "datasets/chunk_supply.hpp"
#include "datasets/column_usage.hpp"
#include "datasets/data_set.hpp"

namespace serrate::detail {

/// A *load* is the row groups that are decoded together. It becomes one chunk or, if it is a large
/// row group, several. The sizes follow from the footers and from the columns that the ended chunks
/// have used, and so never from timing or from the number of threads.
class LazyChunks final : public ChunkSupply {
 public:
  struct Options {
    Division division;
    /// Whether small row groups are joined, and sizes go by the columns in use.
    bool suits_device = false;
    Device device{};
    std::shared_ptr<Readers> readers;
  };

  LazyChunks(const DataSet& data, Sharing sharing, Options options);

  std::optional<Supplied> next() override;

 private:
  struct Piece {
    const DataSet::Piece* place;
    RowGroup group;
  };
  struct Load {
    std::shared_ptr<GroupLoader> loader;
    std::vector<FileRows> places;
    Index rows_through = 0;
    Index bytes = 0;
  };

  /// Whether a chunk has ended, so that the columns in use are known.
  [[nodiscard]] bool knows_usage() const { return handed_ >= 2; }
  /// The parts that a chunk is expected to read.
  [[nodiscard]] std::vector<Part> expected_parts(const ColumnTree& tree) const;

  std::optional<Piece> take_piece();
  /// False if there are no rows left.
  bool add_load();
  void look_ahead();
  [[nodiscard]] Index rows_of_chunk() const;

  const DataSet* data_;
  Sharing sharing_;
  Options options_;
  std::shared_ptr<ColumnUsage> usage_ = std::make_shared<ColumnUsage>();

  /// A piece that has been claimed, and did not fit the last load.
  std::optional<Piece> spare_;
  std::size_t files_passed_ = 0;
  bool has_ended_ = false;
  /// Why there are no more pieces, which is raised once the earlier ones have been handed over.
  std::exception_ptr failure_;

  std::deque<Load> ahead_;
  Index loads_ = 0;
  std::optional<Load> current_;
  Index rows_handed_ = 0;
  Index chunk_rows_ = 0;
  Index handed_ = 0;
};

}  // namespace serrate::detail
