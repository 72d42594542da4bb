// Finding and opening the files that a reader is given.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serrate/files.hpp"

namespace serrate::detail {

struct FileFormat {
  std::string_view name;
  /// Those by which a directory's files are chosen.
  std::span<const std::string_view> extensions;
};

/// Every file that `files` stands for; at least one.
/// @throws FileNotFoundError if a path does not exist or a pattern matches nothing.
std::vector<std::filesystem::path> expand(const Files& files, const FileFormat& format);

/// A file's bytes, with room for `padding` more. It may also be a pipe.
/// @throws FileError
std::string read_whole(const std::filesystem::path& path, std::size_t padding);

}  // namespace serrate::detail
