// The parts of a plan's arguments that may change from call to call.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "layout/layout.hpp"

namespace serrate::detail {

/// Lists the columns and sizes of some layouts, in an order that follows from their types.
class Arguments {
 public:
  /// With `stand_ins`, `layouts` has a node of its own for each part, which hides what is known of
  /// it.
  Arguments(std::span<const Layout> given, bool stand_ins);

  /// Equal for arguments that have the same types, and that share the same parts with each other.
  [[nodiscard]] const std::string& signature() const { return signature_; }
  /// A size is a uniform column.
  [[nodiscard]] const std::vector<Column>& parts() const { return parts_; }
  [[nodiscard]] const std::vector<Layout>& layouts() const { return layouts_; }

 private:
  Layout walk(const Layout& layout, const Size& length);
  Column add(const Column& column, const Size& size);
  Segments add_segments(const List& list, const Size& length);
  /// Sizes with the same `owner` are the same.
  Size add_size(const Size& size, const Column& owner);
  /// Notes which part the owner has, and whether it is new.
  std::pair<std::size_t, bool> number_for(const Column& owner, bool is_size);

  bool stand_ins_;
  std::string signature_;
  std::vector<Column> parts_;
  std::vector<Layout> layouts_;
  /// They keep the ids in `numbers_` from being those of equal nodes that are made afresh.
  std::vector<Column> owners_;
  std::unordered_map<std::uint64_t, std::size_t> numbers_;
};

}  // namespace serrate::detail
