// Writing a file all or not at all.
#pragma once

#include <filesystem>
#include <string_view>

namespace serrate::detail {

/// Takes the place of its destination at `commit`, and otherwise leaves no trace. A link is
/// followed, an existing file's permissions are kept, and a pipe or device is written directly.
/// Every failure is a FileError.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path destination);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void check(bool has_succeeded) const;
  void open_beside_target();

  std::filesystem::path destination_;
  /// The destination with its links followed; empty if it is written directly.
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  bool has_temporary_name_ = false;
  int descriptor_ = -1;
};

}  // namespace serrate::detail
