// Reading whole files.
#include "files/table_file.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>

#include "array/operation.hpp"
#include "layout/describe.hpp"
#include "layout/merge.hpp"
#include "serrate/feather.hpp"

namespace serrate {
namespace detail {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> extensions{".parquet", ".parq",   ".pq", ".arrow",
                                                     ".feather", ".arrows", ".ipc"};

/// The parts of several files, which must have types that can be joined.
class Joiner {
 public:
  explicit Joiner(Operation& operation) : operation_(&operation) {}

  void add(const Array& part, const fs::path& path) {
    const Layout items = as_lists(operation_->bring(part))->content;
    parts_.push_back(items);
    Type type = type_of(items, false);
    if (std::ranges::find(models_, type, &Model::type) != models_.end()) return;
    for (const Model& model : models_) {
      try {
        merge(std::array{model.items, items});
      } catch (const NotImplementedError& error) {
        fail(ErrorKind::value,
             text(path.string(), " does not have the type of ", model.path.string(), ": ",
                  error.facts().cause),
             "choose the columns that they share with the option 'columns'");
      }
    }
    models_.push_back({std::move(type), items, path});
  }

  [[nodiscard]] Array finish() const {
    Array whole = operation_->finish(as_array(merge(parts_)));
    // The parts are freed once they have been joined.
    if (parts_.size() > 1) evaluate(whole);
    return whole;
  }

 private:
  /// The first part of each type.
  struct Model {
    Type type;
    Layout items;
    fs::path path;
  };

  Operation* operation_;
  std::vector<Model> models_;
  std::vector<Layout> parts_;
};

Array read_tables(const char* name, const Files& files, const FileFormat& format, OpenTable open,
                  const ParquetOptions& options, CallSite where) {
  Operation operation(name, where, Device());
  const Unlocked unlocked;
  Joiner joiner(operation);
  const auto read = [&](TableFile& file, const fs::path& path, std::span<const int> groups) {
    bool has_rows = false;
    file.read(groups, {}, [&](const Array& part) {
      joiner.add(part, path);
      has_rows = true;
      unlocked.poll();
    });
    if (!has_rows) joiner.add(file.empty(), path);
  };

  std::vector<std::pair<fs::path, int>> all_groups;
  for (const fs::path& path : expand(files, format)) {
    const std::unique_ptr<TableFile> file = open(path, options.columns, where);
    std::vector<int> groups(file->group_rows().size());
    std::iota(groups.begin(), groups.end(), 0);
    if (options.row_groups) {
      for (const int group : std::exchange(groups, {})) all_groups.emplace_back(path, group);
      if (!options.row_groups->empty()) continue;
    }
    read(*file, path, groups);
  }
  for (const Index number : options.row_groups.value_or(std::vector<Index>())) {
    if (number < 0 || number >= std::ssize(all_groups)) {
      fail(ErrorKind::value, text("there is no row group ", number, " among ",
                                  counted(std::ssize(all_groups), "row group")));
    }
    const auto& [path, group] = all_groups[number];
    read(*open(path, options.columns, where), path, {&group, 1});
  }
  return joiner.finish();
}

}  // namespace

const FileFormat parquet_format{"Parquet", std::span(extensions).first(3)};
const FileFormat feather_format{"Arrow IPC", std::span(extensions).subspan(3)};
const FileFormat table_formats{"Parquet or Arrow IPC", extensions};

std::unique_ptr<TableFile> open_table(const fs::path& path, const ColumnNames& columns,
                                      CallSite where) {
  std::string magic(4, '\0');
  if (std::error_code ignored; fs::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  const bool is_arrow = magic == "ARRO" || magic == "\xff\xff\xff\xff";
  return (is_arrow ? open_feather : open_parquet)(path, columns, where);
}

}  // namespace detail

Array from_parquet(const Files& files, const ParquetOptions& options, CallSite where) {
  using namespace detail;
  return read_tables("from_parquet", files, parquet_format, &open_parquet, options, where);
}

Array from_feather(const Files& files, const ColumnNames& columns, CallSite where) {
  using namespace detail;
  return read_tables("from_feather", files, feather_format, &open_feather, {columns}, where);
}

}  // namespace serrate
