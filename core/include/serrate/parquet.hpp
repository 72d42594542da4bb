#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "serrate/array.hpp"

namespace serrate {

struct ParquetOptions {
  /// Reads only these columns; `"Muon.pt"` names a field inside one.
  std::optional<std::vector<std::string>> columns{};
};

/// Reads a Parquet file as records on the CPU. A nullable column has an option type, a map is a
/// list of key-value records, and a dictionary is its values.
/// @throws FileError if the file is missing or damaged, FieldNotFoundError for an unknown column,
/// and NotImplementedError for one whose type serrate lacks.
[[nodiscard]] Array from_parquet(const std::filesystem::path& path,
                                 const ParquetOptions& options = {},
                                 CallSite where = Here::current());

}  // namespace serrate
