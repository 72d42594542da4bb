#include "exchange/column_choice.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "ops/operation.hpp"

namespace serrate::detail {
namespace {

bool matches(const std::string& pattern, const std::string& path) {
  return pattern == path || fnmatch(pattern.c_str(), path.c_str(), FNM_NOESCAPE) == 0;
}

/// Whether `test` holds for a part of `path` that ends before a dot.
template <class Test>
bool any_ancestor(const std::string& path, const Test& test) {
  for (std::size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
    if (test(path.substr(0, dot))) return true;
  }
  return false;
}

}  // namespace

ColumnChoice::ColumnChoice(const ColumnNames& columns) : takes_all_(!columns) {
  if (!columns) return;
  for (const std::string& column : *columns) patterns_.push_back({column});
}

bool ColumnChoice::takes(const std::string& path) {
  bool is_taken = takes_all_;
  for (Pattern& pattern : patterns_) {
    const auto fits = [&](const std::string& part) { return matches(pattern.text, part); };
    if (fits(path) || any_ancestor(path, fits)) is_taken = pattern.is_found = true;
  }
  return is_taken;
}

bool ColumnChoice::looks_into(const std::string& path) const {
  return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
    return any_ancestor(pattern.text, [&](const std::string& part) { return matches(part, path); });
  });
}

void ColumnChoice::require_all_found(const std::string& source) const {
  for (const Pattern& pattern : patterns_) {
    if (!pattern.is_found)
      fail(ErrorKind::field, text(source, " has no column ", in_quotes(pattern.text)));
  }
}

}  // namespace serrate::detail
