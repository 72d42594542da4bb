#include "serrate/feather.hpp"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>

#include "array/operation.hpp"
#include "files/arrow_files.hpp"
#include "interchange/column_choice.hpp"

namespace serrate {
namespace {

using namespace detail;
namespace fs = std::filesystem;
namespace ipc = arrow::ipc;
using Batch = std::shared_ptr<arrow::RecordBatch>;

/// The whole file is one group, since a batch's first row is known only from those before it.
class FeatherFile final : public ArrowFile {
 public:
  FeatherFile(const fs::path& path, const ColumnNames& columns, CallSite where)
      : ArrowFile(path, feather_format, columns, where), file_(open()) {
    constexpr int magic_bytes = 4;
    const std::string magic = checked(file_->ReadAt(0, magic_bytes))->ToString();
    has_footer_ = magic == "ARRO";
    if (magic == "FEA1") refuse("it has version 1 of the Feather format; save it as version 2");
    if (!has_footer_ && magic != "\xff\xff\xff\xff") refuse("it is of another format");
    options_.use_threads = reading_cores() > 1;
    schema_ = has_footer_ ? open_file()->schema() : open_stream()->schema();
    ColumnChoice choice(columns);
    for (int i = 0; columns && i < schema_->num_fields(); ++i) {
      const std::string& name = schema_->field(i)->name();
      if (name.empty() || choice.takes(name) || choice.looks_into(name))
        options_.included_fields.push_back(i);
    }
  }

  std::vector<Index> group_rows() override {
    return {has_footer_ ? std::max<Index>(open_file()->CountRows().ValueOr(0), 0) : 0};
  }

  Array empty() override { return convert(checked(arrow::Table::FromRecordBatches(schema_, {}))); }

  void read(std::span<const int> groups, const Step& step, const Take& take) override {
    if (groups.empty()) return;
    const auto file = has_footer_ ? open_file() : nullptr;
    const auto stream = has_footer_ ? nullptr : open_stream();
    for (int number = 0; !file || number < file->num_record_batches(); ++number) {
      const std::string place = text("record batch ", number);
      const Batch batch = checked(file ? file->ReadRecordBatch(number) : stream->Next(), place);
      if (!batch) return;
      if (const arrow::Status status = batch->ValidateFull(); !status.ok())
        refuse(status.message(), place);
      convert(checked(arrow::Table::FromRecordBatches({batch}), place), step, take);
    }
  }

 private:
  std::shared_ptr<ipc::RecordBatchFileReader> open_file() const {
    return checked(ipc::RecordBatchFileReader::Open(file_, options_), "its footer");
  }

  std::shared_ptr<ipc::RecordBatchStreamReader> open_stream() const {
    const auto bytes =
        checked(arrow::io::RandomAccessFile::GetStream(file_, 0, checked(file_->GetSize())));
    return checked(ipc::RecordBatchStreamReader::Open(bytes, options_), "its schema");
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  bool has_footer_ = false;
  ipc::IpcReadOptions options_ = ipc::IpcReadOptions::Defaults();
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

std::unique_ptr<TableFile> detail::open_feather(const fs::path& path, const ColumnNames& columns,
                                                CallSite where) {
  return std::make_unique<FeatherFile>(path, columns, where);
}

void to_feather(const Array& array, const fs::path& path, const WriteOptions& options,
                CallSite where) {
  const Operation operation("to_feather", where, array);
  using Codec = arrow::Compression;
  const Codec::type codec = codec_of(options, {Codec::ZSTD, Codec::LZ4_FRAME, Codec::UNCOMPRESSED});
  const auto write = [&](const arrow::Table& table, const auto& sink) -> arrow::Status {
    auto settings = ipc::IpcWriteOptions::Defaults();
    settings.allow_64bit = true;
    const int level = options.compression_level.value_or(arrow::util::kUseDefaultCompressionLevel);
    ARROW_ASSIGN_OR_RAISE(settings.codec, arrow::util::Codec::Create(codec, level));
    ARROW_ASSIGN_OR_RAISE(const auto writer, ipc::MakeFileWriter(sink, table.schema(), settings));
    ARROW_RETURN_NOT_OK(writer->WriteTable(table, options.group_rows));
    return writer->Close();
  };
  write_table(array, path, options, write, where);
}

}  // namespace serrate
