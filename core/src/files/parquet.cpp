#include "serrate/parquet.hpp"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <algorithm>

#include "array/operation.hpp"
#include "files/arrow_files.hpp"
#include "files/parquet_depth.hpp"
#include "interchange/arrow_c.hpp"
#include "interchange/column_choice.hpp"
#include "layout/take.hpp"

namespace serrate {
namespace {

using namespace detail;
namespace fs = std::filesystem;
using Table = std::shared_ptr<arrow::Table>;

/// Parquet's readers report by a status or by an exception.
template <class Work>
auto without_throwing(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what());
  }
}

class ParquetFile final : public ArrowFile {
 public:
  ParquetFile(const fs::path& path, const ColumnNames& columns, CallSite where)
      : ArrowFile(path, parquet_format, columns, where), reader_(open_reader()) {
    ColumnChoice choice(columns);
    for (const auto& field : reader_->manifest().schema_fields)
      choose_leaves(field, field.field->name(), choice);
    choice.require_all_found(path.string());
  }

  std::vector<Index> group_rows() override {
    std::vector<Index> rows;
    for (int group = 0; group < metadata().num_row_groups(); ++group) {
      rows.push_back(metadata().RowGroup(group)->num_rows());
      if (rows.back() < 0 || rows.back() > INT64_MAX / INT32_MAX)
        refuse(text("it claims ", rows.back(), " rows"), text("row group ", group));
    }
    return rows;
  }

  Array empty() override { return convert(checked(decode({}, leaves_))); }

  void read(std::span<const int> groups, const Step& step, const Take& take) override {
    const arrow::Result<Table> table = decode({groups.begin(), groups.end()}, leaves_);
    convert(checked(table, table.ok() ? "" : find_damage(groups)), step, take);
  }

 private:
  const parquet::FileMetaData& metadata() const { return *reader_->parquet_reader()->metadata(); }

  /// A file ends with its footer, the footer's size and four letters.
  void require_shallow_schema(arrow::io::RandomAccessFile& file) const {
    const Index end = checked(file.GetSize()) - 8;
    if (end < 0) return;
    const std::string tail = checked(file.ReadAt(end, 8))->ToString();
    Index size = 0;
    for (int i = 4; i-- > 0 && tail.ends_with("PAR1");)
      size = 256 * size + static_cast<unsigned char>(tail.at(i));
    // A list takes two levels of the schema.
    if (size <= end &&
        is_schema_deeper_than(std::string_view(*checked(file.ReadAt(end - size, size))),
                              2 * max_arrow_depth + 2)) {
      refuse(text("the type is nested more than ", max_arrow_depth, " deep"));
    }
  }

  std::unique_ptr<parquet::arrow::FileReader> open_reader() const {
    parquet::ReaderProperties checks;
    checks.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    const auto file = open();
    require_shallow_schema(*file);
    if (const auto opened = without_throwing([&] { return builder.Open(file, checks); });
        !opened.ok()) {
      if (opened.message().find("magic bytes") != std::string::npos)
        refuse("it has no footer, so it is truncated or of another format");
      refuse(opened.message(), "its footer");
    }
    parquet::ArrowReaderProperties properties;
    properties.set_list_type(arrow::Type::LARGE_LIST);
    properties.set_binary_type(arrow::Type::LARGE_BINARY);
    properties.set_use_threads(reading_cores() > 1);
    return checked(without_throwing([&] { return builder.properties(properties)->Build(); }),
                   "its footer");
  }

  void choose_leaves(const parquet::arrow::SchemaField& field, const std::string& path,
                     ColumnChoice& choice) {
    const bool is_untyped = field.field->type()->id() == arrow::Type::NA;
    if (field.is_leaf() && (is_untyped ? choice.takes_untyped(path) : choice.takes(path))) {
      leaves_.push_back(field.column_index);
      leaf_paths_.push_back(path);
    }
    const bool is_record = field.field->type()->storage_id() == arrow::Type::STRUCT;
    for (const parquet::arrow::SchemaField& child : field.children)
      choose_leaves(child, is_record ? path_under(path, child.field->name()) : path, choice);
  }

  arrow::Result<Table> decode(const std::vector<int>& groups, const std::vector<int>& leaves) {
    return without_throwing([&]() -> arrow::Result<Table> {
      ARROW_ASSIGN_OR_RAISE(Table table, reader_->ReadRowGroups(groups, leaves));
      ARROW_RETURN_NOT_OK(table->ValidateFull());
      Index promised = 0;
      for (const int group : groups) promised += metadata().RowGroup(group)->num_rows();
      if (table->num_rows() == promised) return table;
      return arrow::Status::Invalid("it has ", table->num_rows(), " rows instead of ", promised);
    });
  }

  /// Arrow's errors have no position, so this looks for the first part that fails by itself.
  std::string find_damage(std::span<const int> groups) {
    for (const int group : groups) {
      if (decode({group}, leaves_).ok()) continue;
      for (std::size_t i = 0; i < leaves_.size(); ++i) {
        if (!decode({group}, {leaves_[i]}).ok())
          return text("row group ", group, ", column ", in_quotes(leaf_paths_[i]));
      }
      return text("row group ", group);
    }
    return {};
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<int> leaves_;
  std::vector<std::string> leaf_paths_;
};

void require_parquet_can_hold(const Type& type, const std::string& path) {
  if (type.kind == Type::Kind::record && type.contents.empty()) {
    fail(ErrorKind::not_implemented,
         text("Parquet cannot hold records without fields", path.empty() ? "" : ", as in ", path),
         "to_feather can");
  }
  for (std::size_t i = 0; i < type.contents.size(); ++i) {
    require_parquet_can_hold(type.contents[i],
                             type.fields.empty() ? path : path_under(path, type.fields[i]));
  }
}

/// Arrow cannot read back a regular list that is missing or has no items, so those become `var`.
Layout with_empty_lists_var(const Layout& layout, bool may_be_missing = false) {
  if (const Option* option = layout.as<Option>()) {
    const bool has_mask = option->valid.constant() != 1;
    const Layout content = with_empty_lists_var(option->content, may_be_missing || has_mask);
    return has_mask ? masked(content, option->valid) : make_option(option->valid, content);
  }
  if (const List* list = as_lists(layout)) {
    return make_list(list->segments, with_empty_lists_var(list->content),
                     may_be_missing || list->segments.width().is(0) ? Flavor::var : list->flavor);
  }
  if (layout.as<Record>() == nullptr) return layout;
  return map_fields(
      layout, [&](const Layout& field) { return with_empty_lists_var(field, may_be_missing); });
}

}  // namespace

std::unique_ptr<TableFile> detail::open_parquet(const fs::path& path, const ColumnNames& columns,
                                                CallSite where) {
  return std::make_unique<ParquetFile>(path, columns, where);
}

void to_parquet(const Array& array, const fs::path& path, const WriteOptions& options,
                CallSite where) {
  const Operation operation("to_parquet", where, to_backend(array, Device(), where));
  require_parquet_can_hold(array.type(), "");
  using Codec = arrow::Compression;
  parquet::WriterProperties::Builder properties;
  properties.compression(codec_of(options, {Codec::ZSTD, Codec::LZ4, Codec::SNAPPY, Codec::GZIP,
                                            Codec::BROTLI, Codec::UNCOMPRESSED}));
  if (options.compression_level) properties.compression_level(*options.compression_level);
  properties.max_row_group_length(options.group_rows)->disable_dictionary()->enable_page_checksum();
  const auto write = [&](const arrow::Table& table, const auto& sink) {
    return without_throwing([&] {
      // The stored schema keeps what Parquet's own cannot: regular lists, tuples and names.
      return parquet::arrow::WriteTable(
          table, arrow::default_memory_pool(), sink, options.group_rows, properties.build(),
          parquet::ArrowWriterProperties::Builder().store_schema()->build());
    });
  };
  write_table(operation.finish(with_empty_lists_var(operation[0])), path, options, write, where);
}

}  // namespace serrate
