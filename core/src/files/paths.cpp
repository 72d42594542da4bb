#include "files/paths.hpp"

#include <glob.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <memory>
#include <set>

#include "array/operation.hpp"

namespace serrate::detail {
namespace {

namespace fs = std::filesystem;
using Found = std::set<fs::path>;

[[noreturn]] void refuse(const fs::path& path, const std::error_code& error) {
  fail(ErrorKind::file, text(path.string(), " cannot be read: ", error.message()));
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// All that is under a directory, apart from hidden files and the notes that writers of data sets
/// leave, such as `_metadata`. Links are followed last, and no folder is entered twice.
Found contents_of(const fs::path& directory) {
  Found found;
  Found entered;
  for (std::deque<fs::path> waiting{directory}; !waiting.empty();) {
    const fs::path folder = waiting.front();
    waiting.pop_front();
    std::error_code error;
    const fs::path place = fs::canonical(folder, error);
    if (error) refuse(folder, error);
    if (!entered.insert(place).second) continue;
    if (folder != directory) found.insert(folder);
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const fs::path& path = entry->path();
      if (const char first = path.filename().native()[0]; first == '.' || first == '_') continue;
      if (!is_folder(path)) {
        found.insert(path);
      } else if (std::error_code ignored; entry->is_symlink(ignored)) {
        waiting.push_back(path);
      } else {
        waiting.push_front(path);
      }
    }
    if (error) refuse(folder, error);
  }
  return found;
}

std::string escaped(const std::string& literal) {
  std::string pattern;
  for (const char character : literal) {
    if (std::string_view("*?[{\\").find(character) != std::string_view::npos) pattern += '\\';
    pattern += character;
  }
  return pattern;
}

/// As glob(3), which lacks `**/`.
Found matches_of(const std::string& pattern) {
  Found found;
  if (const std::size_t stars = pattern.find("**/"); stars != std::string::npos) {
    for (const fs::path& top : matches_of(stars == 0 ? "." : pattern.substr(0, stars))) {
      if (!is_folder(top)) continue;
      Found folders = contents_of(top);
      folders.insert(top);
      for (const fs::path& folder : folders) {
        if (is_folder(folder))
          found.merge(matches_of(escaped((folder / "").string()) + pattern.substr(stars + 3)));
      }
    }
    return found;
  }
  glob_t result{};
  const std::unique_ptr<glob_t, decltype(&globfree)> cleanup(&result, &globfree);
  // A folder that cannot be listed may hold matches, so it is not passed over.
  const auto stops = [](const char*, int error) {
    return error != ENOENT && error != ENOTDIR ? 1 : 0;
  };
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  const int status = glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, stops, &result);
  if (status != 0 && status != GLOB_NOMATCH) refuse(pattern, {errno, std::generic_category()});
  found.insert(result.gl_pathv, result.gl_pathv + result.gl_pathc);
  return found;
}

Found files_in(const fs::path& directory, const FileFormat& format) {
  Found found = contents_of(directory);
  std::erase_if(found, [&](const fs::path& path) {
    return is_folder(path) || std::ranges::find(format.extensions, path.extension().native()) ==
                                  format.extensions.end();
  });
  if (found.empty()) {
    fail(ErrorKind::file, text(directory.string(), " is a directory without ", format.name,
                               " files, such as *", format.extensions[0]));
  }
  return found;
}

Found files_of(const fs::path& path, const FileFormat& format) {
  const std::string& name = path.native();
  if (name.find('\0') != std::string::npos)
    fail(ErrorKind::value, "a path cannot hold a null byte");
  if (is_folder(path)) return files_in(path, format);
  std::error_code error;
  if (fs::exists(path, error)) return {path};
  if (error) refuse(path, error);
  if (name.find_first_of("*?[{") == std::string::npos) {
    fail(ErrorKind::missing_file, text(name, " does not exist"),
         name.find("://") != std::string::npos ? "serrate reads only local files" : "");
  }
  Found found;
  for (const fs::path& match : matches_of(name))
    found.merge(is_folder(match) ? files_in(match, format) : Found{match});
  if (found.empty()) fail(ErrorKind::missing_file, text("no file matches ", name));
  return found;
}

}  // namespace

std::vector<fs::path> expand(const Files& files, const FileFormat& format) {
  if (files.paths.empty()) fail(ErrorKind::value, "there must be at least one file to read");
  std::vector<fs::path> paths;
  for (const fs::path& path : files.paths) {
    const Found found = files_of(path, format);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

std::string read_whole(const fs::path& path, std::size_t padding) {
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) refuse(path, {errno, std::generic_category()});
  std::string bytes;
  std::error_code is_no_file;
  if (const std::uintmax_t size = fs::file_size(path, is_no_file); !is_no_file)
    bytes.reserve(size + padding);
  std::array<char, 65536> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    bytes.append(block.data(), count);
  if (std::ferror(file.get()) != 0) refuse(path, {errno, std::generic_category()});
  bytes.reserve(bytes.size() + padding);
  return bytes;
}

}  // namespace serrate::detail
