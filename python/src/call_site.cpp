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

  struct Code {
    /// Null for a skipped file.
    const char* file;
    /// By instruction, since Python finds a line by reading the code's table from its start.
    std::unordered_map<int, int> lines{};
  };
  /// Holds a reference to each code object.
  std::unordered_map<PyCodeObject*, Code> seen;

  Code& about(PyCodeObject* code) {
    if (const auto known = seen.find(code); known != seen.end()) return known->second;
    constexpr std::size_t most_seen = 4096;
    if (seen.size() == most_seen) forget();
    const auto encoded =
        nb::steal<nb::bytes>(PyUnicode_AsEncodedString(code->co_filename, "utf-8", "replace"));
    const std::string name = encoded.c_str();
    Py_INCREF(code);
    const auto starts = [&](const std::string& start) { return name.starts_with(start); };
    return seen[code] = {std::ranges::any_of(skipped, starts) ? nullptr
                                                              : names.insert(name).first->c_str()};
  }

  void forget() {
    for (const auto& entry : std::exchange(seen, {})) Py_DECREF(entry.first);
  }
};

SourceFiles& files() {
  static auto* const instance = new SourceFiles;
  return *instance;
}

int instruction_of(PyFrameObject* frame) {
#if PY_VERSION_HEX >= 0x030b0000
  return PyFrame_GetLasti(frame);
#else
  return frame->f_lasti;
#endif
}

}  // namespace

CallSite here() {
  nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (frame.is_valid()) {
    auto* raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
    PyCodeObject* code = PyFrame_GetCode(raw);
    SourceFiles::Code& known = files().about(code);
    Py_DECREF(code);
    if (known.file != nullptr) {
      const auto [line, is_new] = known.lines.try_emplace(instruction_of(raw));
      if (is_new) line->second = PyFrame_GetLineNumber(raw);
      return {known.file, line->second};
    }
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
