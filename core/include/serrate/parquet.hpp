#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "serrate/array.hpp"
#include "serrate/files.hpp"

namespace serrate {

struct ParquetOptions {
  ColumnNames columns{};
  /// Reads only these row groups, in this order. They are numbered on through all the files.
  std::optional<std::vector<Index>> row_groups{};
  /// Reads a column only when a result needs it, on whichever device `to_backend` has moved the
  /// array to. A damaged column or a changed file is then an error at the read of that result.
  bool lazy = false;
};

/// Reads Parquet files as one array on the CPU, with the types that `from_arrow` gives.
/// @throws FileError if a file is missing or damaged, FieldNotFoundError for an unknown column,
/// NotImplementedError for one whose type serrate lacks, and ValueError if the files' types cannot
/// be joined, or only by rounding an integer.
[[nodiscard]] Array from_parquet(const Files& files, const ParquetOptions& options = {},
                                 CallSite where = Here::current());

/// How Parquet and Arrow IPC files are written.
struct WriteOptions {
  /// `"zstd"`, `"lz4"` or `"none"`, and for Parquet also `"snappy"`, `"gzip"` or `"brotli"`.
  std::string compression = "zstd";
  std::optional<int> compression_level{};
  /// The most rows in a row group or record batch.
  Index group_rows = Index{1} << 20;
  /// As in `ArrowOptions`.
  bool list_to32 = false;
  bool string_to32 = true;
  bool bytestring_to32 = true;
};

/// Reads `array` into a Parquet file. Anything but records becomes one column with an empty name,
/// which `from_parquet` undoes. Regular lists that may be missing or have the size 0 come back as
/// `var` ones.
/// @throws FileError if the file cannot be written, ValueError for a bad option, and
/// NotImplementedError for what Parquet cannot hold, such as records without fields.
void to_parquet(const Array& array, const std::filesystem::path& path,
                const WriteOptions& options = {}, CallSite where = Here::current());

}  // namespace serrate
