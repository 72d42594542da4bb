#include "files/table_file.hpp"

#include <array>
#include <atomic>
#include <fstream>

#include "array/operation.hpp"

namespace serrate::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> extensions{".parquet", ".parq",   ".pq", ".arrow",
                                                     ".feather", ".arrows", ".ipc"};

}  // namespace

const FileFormat parquet_format{"Parquet", std::span(extensions).first(3)};
const FileFormat feather_format{"Arrow IPC", std::span(extensions).subspan(3)};
const FileFormat table_formats{"Parquet or Arrow IPC", extensions};

std::shared_ptr<TableFile> open_table(const fs::path& path, const ColumnNames& columns,
                                      CallSite where, TableFile* model) {
  std::string magic(4, '\0');
  if (std::error_code ignored; fs::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  const bool is_arrow = magic == "ARRO" || magic == "\xff\xff\xff\xff";
  return (is_arrow ? open_feather : open_parquet)(path, columns, where, model);
}

std::vector<std::shared_ptr<TableFile>> open_all(std::span<const fs::path> paths, OpenTable open,
                                                 const ColumnNames& columns, CallSite where,
                                                 Readers& readers, const Unlocked& unlocked,
                                                 Index footer_bytes) {
  std::vector<std::shared_ptr<TableFile>> files(paths.size());
  files[0] = open(paths[0], columns, where, nullptr);
  std::atomic<Index> kept = 0;
  const auto open_next = [&](Index number) {
    std::shared_ptr<TableFile>& file = files[number + 1];
    file = open(paths[number + 1], columns, where, files[0].get());
    const Index with_this = kept += file->footer_bytes();
    if (with_this > footer_bytes) file->forget_footer();
  };
  try {
    readers.for_each(std::ssize(paths) - 1, open_next, [&] { unlocked.poll(); });
  } catch (const Error& error) {
    // Another thread knows nothing of the operation.
    fail(error.facts());
  }
  return files;
}

}  // namespace serrate::detail
