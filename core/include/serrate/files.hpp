// What the readers and writers of files share.
//
// A writer replaces its file only once the new one is complete and on disk, so a failure leaves no
// partial file and harms no existing one.
#pragma once

#include <concepts>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace serrate {

/// One or several paths, which are read in that order. One that does not exist is taken as a
/// pattern, with `*`, `?`, `[a-z]`, `{a,b}` and `**/`. A pattern or a directory stands for its
/// files of the reader's format, sorted by name.
struct Files {
  std::vector<std::filesystem::path> paths;

  template <std::convertible_to<std::filesystem::path> Path>
  Files(const Path& path) : paths{std::filesystem::path(path)} {}
  template <std::convertible_to<std::filesystem::path> Path>
  Files(const std::vector<Path>& list) : paths(list.begin(), list.end()) {}
  Files(std::initializer_list<std::filesystem::path> list) : paths(list) {}
};

/// The columns to read, or all. `"Muon.pt"` names a field inside one, through any lists, and `*`,
/// `?`, `[a-z]` and `{a,b}` are wildcards, unless a column has that very name. The columns keep the
/// order that they have in the data.
using ColumnNames = std::optional<std::vector<std::string>>;

}  // namespace serrate
