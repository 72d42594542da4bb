#include "interchange/growing_column.hpp"

#include <algorithm>
#include <array>

#include "array/operation.hpp"

namespace serrate::detail {
namespace {

[[noreturn]] void refuse_union(const std::string& mixture) {
  fail(ErrorKind::not_implemented,
       text(mixture, " at one depth need a union type, which serrate does not support"));
}

}  // namespace

void GrowingColumn::become(Kind kind) {
  if (kind_ == kind) return;
  if (kind_ != Kind::unknown) {
    constexpr std::array names{"",      "booleans", "numbers", "strings", "bytestrings",
                               "lists", "records",  "tuples"};
    refuse_union(text(names.at(static_cast<std::size_t>(kind_)), " and ",
                      names.at(static_cast<std::size_t>(kind))));
  }
  kind_ = kind;
  if (kind == Kind::list) children_.push_back(std::make_unique<GrowingColumn>());
  for (const std::uint8_t is_valid : std::exchange(valid_, {})) add_blank(is_valid != 0);
}

void GrowingColumn::add_blank(bool is_valid) {
  valid_.push_back(is_valid ? 1 : 0);
  if (kind_ == Kind::boolean || kind_ == Kind::number) {
    is_floating(dtype_) ? reals_.push_back(0) : integers_.push_back(0);
  } else if (kind_ == Kind::record || kind_ == Kind::tuple) {
    for (const auto& child : children_) child->add_blank(false);
  } else if (kind_ != Kind::unknown) {
    offsets_.push_back(offsets_.back());
  }
}

void GrowingColumn::add_missing() {
  is_optional_ = true;
  add_blank(false);
}

void GrowingColumn::add_number(Scalar value) {
  become(value.dtype() == DType::boolean ? Kind::boolean : Kind::number);
  has_negative_ = has_negative_ || (is_signed(value.dtype()) && value.as<Index>() < 0);
  has_real_ = has_real_ || is_floating(value.dtype());
  DType widened = promote(dtype_, value.dtype());
  // Integers beyond int64 stay exact for as long as none is negative.
  if (is_integer(dtype_) && is_integer(value.dtype()) && is_floating(widened) && !has_negative_)
    widened = DType::uint64;
  if (is_floating(widened) && !is_floating(dtype_)) {
    for (const Index old : std::exchange(integers_, {})) {
      reals_.push_back(dtype_ == DType::uint64
                           ? static_cast<double>(static_cast<std::uint64_t>(old))
                           : static_cast<double>(old));
    }
  }
  dtype_ = widened;
  is_floating(dtype_) ? reals_.push_back(value.as<double>())
                      : integers_.push_back(value.as<Index>());
  valid_.push_back(1);
}

void GrowingColumn::add_text(std::string_view text, Flavor flavor) {
  become(flavor == Flavor::string ? Kind::string : Kind::bytes);
  characters_ += text;
  offsets_.push_back(std::ssize(characters_));
  valid_.push_back(1);
}

GrowingColumn& GrowingColumn::begin_list() {
  become(Kind::list);
  return *children_[0];
}

void GrowingColumn::end_list() {
  offsets_.push_back(children_[0]->length());
  valid_.push_back(1);
}

void GrowingColumn::begin_record(bool is_tuple) {
  become(is_tuple ? Kind::tuple : Kind::record);
  next_field_ = 0;
}

GrowingColumn& GrowingColumn::field(std::string_view name) {
  // Records nearly always list their fields in one order.
  if (next_field_ >= names_.size() || names_[next_field_] != name) {
    const auto known = numbers_.find(name);
    next_field_ = known != numbers_.end() ? known->second : names_.size();
  }
  if (next_field_ == names_.size()) {
    if (kind_ == Kind::tuple && has_records_) refuse_union("tuples of different lengths");
    numbers_.emplace(name, names_.size());
    names_.emplace_back(name);
    GrowingColumn& added = *children_.emplace_back(std::make_unique<GrowingColumn>());
    added.is_optional_ = has_records_;
    added.valid_.resize(valid_.size());
  }
  GrowingColumn& child = *children_[next_field_++];
  if (child.length() > length())
    fail(ErrorKind::value, text("a record has the field ", in_quotes(name), " twice"));
  return child;
}

void GrowingColumn::end_record() {
  for (const auto& child : children_) {
    if (child->length() > length()) continue;
    if (kind_ == Kind::tuple) refuse_union("tuples of different lengths");
    child->add_missing();
  }
  has_records_ = true;
  valid_.push_back(1);
}

Column GrowingColumn::numbers(const Operation& operation) const {
  if (is_floating(dtype_) && !has_real_) {
    fail(ErrorKind::overflow, "no integer dtype holds both negative numbers and those beyond int64",
         "write one of them as a real, to round them all");
  }
  const Buffer buffer = DeviceMemory::of(Device()).allocate_for_caller(dtype_, length());
  with_type(dtype_, [&]<class T>(T) {
    const auto narrow = [](auto value) { return static_cast<T>(value); };
    if constexpr (std::is_floating_point_v<T>) {
      std::ranges::transform(reals_, buffer.data<T>(), narrow);
    } else {
      std::ranges::transform(integers_, buffer.data<T>(), narrow);
    }
  });
  return operation.adopt(buffer);
}

Layout GrowingColumn::to_layout(const Operation& operation) const {
  const auto segments = [&] {
    return Segments::from_offsets(operation.copy_in(std::span(offsets_)), length(),
                                  offsets_.back());
  };
  const auto items = [&]() -> Layout {
    switch (kind_) {
      case Kind::unknown: return make_unknown(length());
      case Kind::boolean:
      case Kind::number: return make_leaf(numbers(operation));
      case Kind::list: return make_list(segments(), children_[0]->to_layout(operation));
      case Kind::string:
      case Kind::bytes:
        return make_list(
            segments(),
            make_leaf(operation.copy_in(characters_.data(), DType::uint8, std::ssize(characters_))),
            kind_ == Kind::string ? Flavor::string : Flavor::bytes);
      case Kind::record:
      case Kind::tuple: break;
    }
    std::vector<Layout> fields;
    for (const auto& child : children_) fields.push_back(child->to_layout(operation));
    return make_record({names_, kind_ == Kind::tuple}, std::move(fields), length());
  };
  return make_option(
      is_optional_ ? operation.copy_in(valid_.data(), DType::boolean, length()) : Column(),
      items());
}

}  // namespace serrate::detail
