#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>

#include "binding.hpp"

namespace serrate::python {
namespace {

/// Guarded by the GIL, and never destroyed, since errors point at the names.
struct SourceFiles {
  /// The starts of the names of serrate's files, and of those of libraries that call it for a user.
  std::vector<std::string> skipped;
  std::set<std::string> names;
  /// By a code object's own string, to which it holds a reference. Null for a skipped file.
  std::unordered_map<PyObject*, const char*> seen;

  const char* name_of(PyObject* filename) {
    if (const auto known = seen.find(filename); known != seen.end()) return known->second;
    constexpr std::size_t most_seen = 4096;
    if (seen.size() == most_seen) forget();
    const auto encoded =
        nb::steal<nb::bytes>(PyUnicode_AsEncodedString(filename, "utf-8", "replace"));
    const std::string name = encoded.c_str();
    Py_INCREF(filename);
    const auto starts = [&](const std::string& start) { return name.starts_with(start); };
    return seen[filename] =
               std::ranges::any_of(skipped, starts) ? nullptr : names.insert(name).first->c_str();
  }

  void forget() {
    for (const auto& entry : std::exchange(seen, {})) Py_DECREF(entry.first);
  }
};

SourceFiles& files() {
  static auto* const instance = new SourceFiles;
  return *instance;
}

}  // namespace

CallSite here() {
  nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (frame.is_valid()) {
    auto* raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
    PyCodeObject* code = PyFrame_GetCode(raw);
    const char* name = files().name_of(code->co_filename);
    Py_DECREF(code);
    if (name != nullptr) return {name, PyFrame_GetLineNumber(raw)};
    frame = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(raw)));
  }
  return {};
}

void bind_call_site(nb::module_& module) {
  module.def("skip_callers_in", [](const std::string& folder) {
    files().skipped.push_back(folder);
    files().forget();
  });
  module.def("caller", [] {
    const CallSite site = here();
    return std::pair(site.file != nullptr ? site.file : "", site.line);
  });
}

}  // namespace serrate::python
