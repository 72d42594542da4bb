// Paths cross the binding as bytes, since a file's name need not be UTF-8.
#pragma once

#include "binding.hpp"
#include "serrate/files.hpp"

namespace serrate::python {

using Paths = std::vector<nb::bytes>;

inline std::filesystem::path to_path(const nb::bytes& name) {
  return std::string(name.c_str(), name.size());
}

inline Files to_files(const Paths& names) {
  std::vector<std::filesystem::path> paths;
  for (const nb::bytes& name : names) paths.push_back(to_path(name));
  return paths;
}

}  // namespace serrate::python
