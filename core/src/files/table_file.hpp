// A Parquet or Arrow IPC file that is open for reading.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "files/paths.hpp"
#include "serrate/array.hpp"

namespace serrate::detail {

/// How the rows that are read are divided among arrays. By default, not more than they have to be.
struct Step {
  std::optional<Index> rows{};
  /// Applies if `rows` does not.
  std::optional<Index> bytes{};
};

/// One thread at a time may use it. What is wrong with the file is a FileError that names it.
class TableFile {
 public:
  using Take = std::function<void(const Array& rows)>;

  virtual ~TableFile() = default;

  /// The rows in each group, the part of a file that can be read without the others; 0 if unknown.
  [[nodiscard]] virtual std::vector<Index> group_rows() = 0;
  /// An array of the file's type without rows.
  [[nodiscard]] virtual Array empty() = 0;
  /// Gives `take` the rows of those groups, in order, as arrays on the CPU.
  virtual void read(std::span<const int> groups, const Step& step, const Take& take) = 0;
};

using OpenTable = std::unique_ptr<TableFile> (*)(const std::filesystem::path& path,
                                                 const ColumnNames& columns, CallSite where);

std::unique_ptr<TableFile> open_parquet(const std::filesystem::path& path,
                                        const ColumnNames& columns, CallSite where);
std::unique_ptr<TableFile> open_feather(const std::filesystem::path& path,
                                        const ColumnNames& columns, CallSite where);
/// Whichever of the two the file's first bytes ask for.
std::unique_ptr<TableFile> open_table(const std::filesystem::path& path, const ColumnNames& columns,
                                      CallSite where);

extern const FileFormat parquet_format;
extern const FileFormat feather_format;
extern const FileFormat table_formats;

/// The cores that reading may use.
int reading_cores();

}  // namespace serrate::detail
