// The values at one place in a type, while they arrive one at a time and the type is not yet known.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "layout/layout.hpp"

namespace serrate::detail {

class Operation;

class GrowingColumn {
 public:
  [[nodiscard]] Index length() const { return std::ssize(valid_); }

  void add_missing();
  void add_number(Scalar value);
  void add_text(std::string_view text, Flavor flavor);

  /// The column for the list's items.
  GrowingColumn& begin_list();
  void end_list();

  void begin_record(bool is_tuple);
  GrowingColumn& field(std::string_view name);
  /// A field that the record lacks is missing.
  void end_record();

  [[nodiscard]] Layout to_layout(const Operation& operation) const;

 private:
  enum class Kind : std::uint8_t { unknown, boolean, number, string, bytes, list, record, tuple };

  /// @throws NotImplementedError if earlier values are of another kind.
  void become(Kind kind);
  /// Fills the place of an item that lies under a missing value, or is one.
  void add_blank(bool is_valid);
  [[nodiscard]] Column numbers(const Operation& operation) const;

  Kind kind_ = Kind::unknown;
  bool is_optional_ = false;
  std::vector<std::uint8_t> valid_;

  DType dtype_ = DType::boolean;
  bool has_negative_ = false;
  bool has_real_ = false;
  std::vector<Index> integers_;
  std::vector<double> reals_;

  std::vector<Index> offsets_{0};
  std::string characters_;

  bool has_records_ = false;
  std::vector<std::string> names_;
  std::map<std::string, std::size_t, std::less<>> numbers_;
  std::vector<std::unique_ptr<GrowingColumn>> children_;
  std::size_t next_field_ = 0;
};

}  // namespace serrate::detail
