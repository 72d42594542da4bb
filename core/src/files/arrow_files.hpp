// What Parquet and Arrow IPC files share: the way between Arrow's C++ tables and arrays.
#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <arrow/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <string>

#include "files/table_file.hpp"
#include "serrate/parquet.hpp"

namespace serrate::detail {

class ArrowFile : public TableFile {
 protected:
  ArrowFile(std::filesystem::path path, const FileFormat& format, ColumnNames columns,
            CallSite where);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const ColumnNames& columns() const { return columns_; }
  [[nodiscard]] std::shared_ptr<arrow::io::RandomAccessFile> open() const;

  /// `place` is where in the file, if that is known.
  [[noreturn]] void refuse(std::string reason, const std::string& place = {}) const;

  template <class T>
  T checked(arrow::Result<T> result, const std::string& place = {}) const {
    if (!result.ok()) refuse(result.status().message(), place);
    return std::move(result).ValueUnsafe();
  }

  /// The chosen columns of a table that has been validated.
  [[nodiscard]] Array convert(const std::shared_ptr<arrow::Table>& table) const;
  void convert(const std::shared_ptr<arrow::Table>& table, const Step& step,
               const Take& take) const;

 private:
  std::filesystem::path path_;
  std::string_view format_;
  ColumnNames columns_;
  CallSite where_;
};

/// The codec that `options` names, among those that a format `allows`.
/// @throws ValueError for any other, or for a level that it lacks.
arrow::Compression::type codec_of(const WriteOptions& options,
                                  std::initializer_list<arrow::Compression::type> allows);

using WriteTable = std::function<arrow::Status(const arrow::Table& table,
                                               const std::shared_ptr<arrow::io::OutputStream>& to)>;

/// Reads `array` as a table, and has `write` make the new file of it.
void write_table(const Array& array, const std::filesystem::path& path, const WriteOptions& options,
                 const WriteTable& write, CallSite where);

}  // namespace serrate::detail
