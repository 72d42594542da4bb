// Reading files as one array.
#include <algorithm>

#include "files/joiner.hpp"
#include "files/loaded_rows.hpp"
#include "serrate/feather.hpp"

namespace serrate {
namespace {

using namespace detail;
using Tables = std::vector<std::shared_ptr<TableFile>>;

/// Consecutive choices of row groups from one file.
struct Visit {
  std::size_t file;
  std::vector<int> groups;
};

std::vector<Visit> visits_to(const Tables& files, const std::optional<std::vector<Index>>& chosen) {
  std::vector<Visit> visits;
  if (!chosen || chosen->empty()) {
    for (std::size_t file = 0; file < files.size(); ++file) {
      std::vector<int>& groups = visits.emplace_back(file).groups;
      while (!chosen && groups.size() < files[file]->group_rows().size())
        groups.push_back(static_cast<int>(groups.size()));
    }
    return visits;
  }
  std::vector<Index> firsts{0};
  for (const auto& file : files) firsts.push_back(firsts.back() + std::ssize(file->group_rows()));
  for (const Index number : *chosen) {
    if (number < 0 || number >= firsts.back()) {
      fail(ErrorKind::value,
           text("there is no row group ", number, " among ", counted(firsts.back(), "row group")));
    }
    const auto file =
        static_cast<std::size_t>(std::ranges::upper_bound(firsts, number) - firsts.begin() - 1);
    if (visits.empty() || visits.back().file != file) visits.emplace_back(file);
    visits.back().groups.push_back(static_cast<int>(number - firsts[file]));
  }
  return visits;
}

/// Row groups of one type are loaded together, from any number of files, and need no joining.
class WholeReader {
 public:
  WholeReader(Operation& operation, Tables files, std::shared_ptr<Readers> readers, bool is_lazy,
              const Unlocked& unlocked)
      : unlocked_(&unlocked),
        joiner_(operation),
        files_(std::move(files)),
        readers_(std::move(readers)),
        is_lazy_(is_lazy) {}

  Array read(const std::vector<Visit>& visits) {
    std::vector<std::size_t> visits_left(files_.size());
    for (const Visit& visit : visits) ++visits_left[visit.file];
    for (const Visit& visit : visits) {
      TableFile& file = *files_[visit.file];
      const auto has_rows = [&](int group) { return file.group_rows()[group] > 0; };
      if (file.reads_by_column() && std::ranges::any_of(visit.groups, has_rows)) {
        collect(visit);
      } else {
        read_tables(file, visit.groups);
      }
      if (--visits_left[visit.file] == 0) file.forget_footer();
    }
    load();
    return joiner_.finish(is_lazy_);
  }

 private:
  void collect(const Visit& visit) {
    RowGroup group = row_group(files_, visit.file, 0, files_.size(), *readers_);
    const bool has_room = is_lazy_ || footer_bytes_ < 2 * kept_footer_bytes;
    if (!groups_.empty() && !(has_room && group.tree().has_type_of(groups_[0].tree()))) load();
    footer_bytes_ += group.file->footer_bytes();
    for (const int number : visit.groups) {
      group.number = number;
      if (group.rows() > 0) groups_.push_back(group);
    }
  }

  void load() {
    if (groups_.empty()) return;
    const std::filesystem::path path = groups_[0].file->path();
    const auto loader = std::make_shared<GroupLoader>(
        std::exchange(groups_, {}),
        GroupLoader::Options{.readers = readers_, .trusts_statistics = is_lazy_});
    footer_bytes_ = 0;
    joiner_.add(is_lazy_ ? lazy_rows(loader, 0, loader->rows())
                         : loaded_rows(*loader, [this] { unlocked_->poll(); }),
                path);
  }

  void read_tables(TableFile& file, std::span<const int> groups) {
    // A file without rows has only a type to add.
    if (file.reads_by_column() && !groups_.empty() &&
        static_cast<ParquetFile&>(file).footer()->choice->tree->has_type_of(groups_[0].tree())) {
      return;
    }
    load();
    bool has_rows = false;
    file.read(groups, {}, [&](const Array& part) {
      joiner_.add(part, file.path());
      has_rows = true;
      unlocked_->poll();
    });
    if (!has_rows) joiner_.add(file.empty(), file.path());
  }

  const Unlocked* unlocked_;
  Joiner joiner_;
  Tables files_;
  std::shared_ptr<Readers> readers_;
  bool is_lazy_;
  std::vector<RowGroup> groups_;
  Index footer_bytes_ = 0;
};

Array read_whole_files(const char* name, const Files& files, const FileFormat& format,
                       OpenTable open, const ParquetOptions& options, CallSite where) {
  Operation operation(name, where, Device());
  const Unlocked unlocked;
  const auto readers = std::make_shared<Readers>(default_readers());
  Tables tables = open_all(expand(files, format), open, options.columns, where, *readers, unlocked,
                           options.lazy ? INT64_MAX : kept_footer_bytes);
  const std::vector<Visit> visits = visits_to(tables, options.row_groups);
  return WholeReader(operation, std::move(tables), readers, options.lazy, unlocked).read(visits);
}

}  // namespace

Array from_parquet(const Files& files, const ParquetOptions& options, CallSite where) {
  return read_whole_files("from_parquet", files, parquet_format, &open_parquet, options, where);
}

Array from_feather(const Files& files, const ColumnNames& columns, CallSite where) {
  return read_whole_files("from_feather", files, feather_format, &open_feather, {columns}, where);
}

}  // namespace serrate
