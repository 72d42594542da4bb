#include "serrate/parquet.hpp"

#include <arrow/io/file.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>

#include <algorithm>
#include <numeric>

#include "io/arrow_import.hpp"
#include "ops/operation.hpp"

namespace serrate {
namespace {

using namespace detail;
namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string reason) {
  reason.resize(std::min(reason.size(), reason.find('\n')));
  fail(ErrorKind::file, text(path.string(), " cannot be read as Parquet: ", reason));
}

template <class T>
T checked(arrow::Result<T> result, const fs::path& path) {
  if (!result.ok()) refuse(path, result.status().message());
  return std::move(result).ValueUnsafe();
}

/// Adds the leaves at or under `wanted`, a path of field names in which lists have no part.
void find_leaves(const parquet::arrow::SchemaField& field, const std::string& path,
                 const std::string& wanted, std::vector<int>& leaves) {
  if (field.is_leaf() && (path == wanted || path.starts_with(wanted + ".")))
    leaves.push_back(field.column_index);
  const bool is_record = field.field->type()->storage_id() == arrow::Type::STRUCT;
  for (const parquet::arrow::SchemaField& child : field.children) {
    find_leaves(child, is_record ? text(path, ".", child.field->name()) : path, wanted, leaves);
  }
}

std::vector<int> choose_leaves(parquet::arrow::FileReader& reader, const ParquetOptions& options,
                               const fs::path& path) {
  std::vector<int> leaves;
  if (!options.columns) {
    leaves.resize(static_cast<std::size_t>(reader.parquet_reader()->metadata()->num_columns()));
    std::iota(leaves.begin(), leaves.end(), 0);
    return leaves;
  }
  for (const std::string& wanted : *options.columns) {
    const std::size_t before = leaves.size();
    for (const auto& field : reader.manifest().schema_fields)
      find_leaves(field, field.field->name(), wanted, leaves);
    if (leaves.size() == before)
      fail(ErrorKind::field, text(path.string(), " has no column ", in_quotes(wanted)));
  }
  std::ranges::sort(leaves);
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
  return leaves;
}

std::shared_ptr<arrow::Table> read_table(const fs::path& path, const ParquetOptions& options) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found)
    fail(ErrorKind::missing_file, text(path.string(), " does not exist"));
  if (error) refuse(path, error.message());
  if (!fs::is_regular_file(status))
    refuse(path, fs::is_directory(status) ? "it is a directory" : "it is not a regular file");

  parquet::ArrowReaderProperties properties;
  properties.set_list_type(arrow::Type::LARGE_LIST);
  properties.set_binary_type(arrow::Type::LARGE_BINARY);
  properties.set_use_threads(true);
  parquet::ReaderProperties checks;
  checks.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  const arrow::Status opened =
      builder.Open(checked(arrow::io::ReadableFile::Open(path.string()), path), checks);
  if (!opened.ok()) {
    const bool lacks_footer = opened.message().find("magic bytes") != std::string::npos;
    refuse(path, lacks_footer ? "it has no footer, so it is truncated or of another format"
                              : opened.message());
  }
  const auto reader = checked(builder.properties(properties)->Build(), path);
  return checked(reader->ReadTable(choose_leaves(*reader, options, path)), path);
}

}  // namespace

Array from_parquet(const fs::path& path, const ParquetOptions& options, CallSite where) {
  const Operation operation("from_parquet", where, Device());
  const Unlocked unlocked;
  try {
    return operation.finish(as_array(import_table(*read_table(path, options))));
  } catch (const parquet::ParquetException& error) {
    refuse(path, error.what());
  }
}

}  // namespace serrate
