#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "serrate/call_site.hpp"
#include "serrate/dtype.hpp"

namespace serrate {

/// Each kind has a class below, named as its counterpart in Python.
enum class ErrorKind : std::uint8_t {
  value,
  index,
  type,
  axis,
  field,
  overflow,
  memory,
  device,
  file,
  missing_file,
  not_implemented,
};

/// What an error's message says, as fields. Those that do not apply are empty.
struct ErrorFacts {
  ErrorKind kind = ErrorKind::value;
  /// One line, such as "index 0 is out of range for list 1, which has 0 elements".
  std::string cause{};
  /// The number of the list at fault, among all the lists at its depth.
  std::optional<Index> list{};
  /// The offending value.
  std::optional<Index> value{};
  std::string hint{};
  /// The operation at fault, the types of its arguments, its device and the line that called it.
  std::string operation{};
  std::string arguments{};
  std::string device{};
  CallSite called_at{};
  /// For an error that arrived later, the read that raised it.
  std::string reported_by{};
  CallSite reported_at{};
  /// For data from `Chunks`: its file, the chunk's first row and the row after its last, and the
  /// row at fault if it can be traced.
  std::string file{};
  std::optional<std::pair<Index, Index>> chunk_rows{};
  std::optional<Index> row{};
  /// The process of a `Cluster` on which it happened.
  std::optional<int> rank{};
};

/// The base of every exception that serrate throws.
class Error : public std::runtime_error {
 public:
  explicit Error(ErrorFacts facts);

  [[nodiscard]] const ErrorFacts& facts() const noexcept { return *facts_; }

 private:
  std::shared_ptr<const ErrorFacts> facts_;
};

/// An argument or the data has the right type and a wrong value, or shapes do not match.
class ValueError : public Error {
  using Error::Error;
};

/// An index is out of range, or a slice does not fit its array.
class IndexError : public Error {
  using Error::Error;
};

/// An operation does not apply to that type.
class TypeError : public Error {
  using Error::Error;
};

/// An array has no such axis.
class AxisError : public ValueError {
  using ValueError::ValueError;
};

/// Records have no such field.
class FieldNotFoundError : public IndexError {
  using IndexError::IndexError;
};

/// A plain integer does not fit the dtype of the array that it meets.
class OverflowError : public Error {
  using Error::Error;
};

/// A result does not fit the device's memory or its limit.
class MemoryError : public Error {
  using Error::Error;
};

/// A device is unusable, or a launch or copy failed.
class DeviceError : public Error {
  using Error::Error;
};

/// A file cannot be opened or is damaged.
class FileError : public Error {
  using Error::Error;
};

/// A file does not exist.
class FileNotFoundError : public FileError {
  using FileError::FileError;
};

/// serrate does not support that type or argument.
class NotImplementedError : public Error {
  using Error::Error;
};

/// Throws the class that `facts.kind` names.
[[noreturn]] void raise(ErrorFacts facts);

}  // namespace serrate
