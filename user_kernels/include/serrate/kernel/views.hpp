// The types as which a user's kernel sees an array, and how each is read from its columns.
#pragma once

#include <span>
#include <type_traits>

#include "serrate/kernel/blame.hpp"
#include "serrate/kernel/record.hpp"

namespace serrate::kernel {

namespace internal {

/// The addresses of the columns of `T`. Each has `type()`, `bind`, which takes its addresses
/// from the front of a list, `read(position, blame)` and, unless it holds lists, `write`.
template <class T>
struct Columns;

using Addresses = std::span<const void* const>;

template <class T>
T* take(Addresses& addresses) {
  const void* first = addresses.front();
  addresses = addresses.subspan(1);
  return static_cast<T*>(const_cast<void*>(first));
}

}  // namespace internal

/// A list of numbers, records, `Maybe`s or lists. It reads an item when that is asked for, and only
/// the fields that are used.
template <class T>
class List {
 public:
  class Iterator {
   public:
    KOKKOS_FORCEINLINE_FUNCTION Iterator(const List& list, Index position)
        : list_(list), position_(position) {}
    KOKKOS_FORCEINLINE_FUNCTION T operator*() const { return list_[position_]; }
    KOKKOS_FORCEINLINE_FUNCTION void operator++() { ++position_; }
    KOKKOS_FORCEINLINE_FUNCTION bool operator!=(const Iterator& other) const {
      return position_ < other.position_;
    }

   private:
    List list_;
    Index position_;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index size() const { return size_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool empty() const { return size_ == 0; }

  /// An index outside the list, or a negative one, ends the row. Reading the kernel's result then
  /// throws an IndexError.
  KOKKOS_FORCEINLINE_FUNCTION T operator[](Index index) const {
    if (index < 0 || index >= size_) blame_.abandon(index, size_);
    return items_.read(first_ + index, blame_);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Iterator begin() const { return {*this, 0}; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Iterator end() const { return {*this, size_}; }

 private:
  friend internal::Columns<List>;

  internal::Columns<T> items_{};
  Index first_ = 0;
  Index size_ = 0;
  internal::Blame blame_{};
};

/// A value that may be missing, as an argument or as a result.
template <class T>
class Maybe {
 public:
  /// A missing value.
  Maybe() = default;
  KOKKOS_FORCEINLINE_FUNCTION Maybe(const T& value) : value_(value), has_value_(true) {}

  KOKKOS_FORCEINLINE_FUNCTION explicit operator bool() const { return has_value_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T value_or(const T& other) const {
    return has_value_ ? value_ : other;
  }

  /// If an argument's value is missing, this ends the row, and reading the kernel's result throws a
  /// ValueError. One that the kernel has made itself gives `T{}`.
  KOKKOS_FORCEINLINE_FUNCTION const T& operator*() const {
    if (!has_value_ && blame_.fault != nullptr) blame_.abandon(0, internal::Fault::missing_value);
    return value_;
  }
  KOKKOS_FORCEINLINE_FUNCTION const T* operator->() const { return &**this; }

 private:
  friend internal::Columns<Maybe>;

  T value_{};
  bool has_value_ = false;
  internal::Blame blame_{};
};

namespace internal {

template <Number T>
struct Columns<T> {
  T* values = nullptr;

  static Type type() { return {.kind = Type::Kind::number, .dtype = dtype_of<T>}; }
  void bind(Addresses& addresses) { values = take<T>(addresses); }
  KOKKOS_FORCEINLINE_FUNCTION T read(Index at, Blame /*blame*/) const { return values[at]; }
  KOKKOS_FORCEINLINE_FUNCTION void write(Index at, T value) const { values[at] = value; }
};

template <class T>
struct Columns<List<T>> {
  const Index* offsets = nullptr;
  Columns<T> items{};

  static Type type() { return {.kind = Type::Kind::list, .contents = {Columns<T>::type()}}; }
  void bind(Addresses& addresses) {
    offsets = take<const Index>(addresses);
    items.bind(addresses);
  }
  KOKKOS_FORCEINLINE_FUNCTION List<T> read(Index at, Blame blame) const {
    List<T> list;
    list.items_ = items;
    list.first_ = offsets[at];
    list.size_ = offsets[at + 1] - list.first_;
    list.blame_ = blame;
    return list;
  }
};

template <class T>
struct Columns<Maybe<T>> {
  bool* valid = nullptr;
  Columns<T> content{};

  static Type type() { return {.kind = Type::Kind::option, .contents = {Columns<T>::type()}}; }
  void bind(Addresses& addresses) {
    valid = take<bool>(addresses);
    content.bind(addresses);
  }
  KOKKOS_FORCEINLINE_FUNCTION Maybe<T> read(Index at, Blame blame) const {
    Maybe<T> maybe(content.read(at, blame));
    maybe.has_value_ = valid[at];
    maybe.blame_ = blame;
    return maybe;
  }
  KOKKOS_FORCEINLINE_FUNCTION void write(Index at, const Maybe<T>& maybe) const {
    valid[at] = maybe.has_value_;
    content.write(at, maybe.value_);
  }
};

template <auto member>
struct FieldColumns;

template <class Record, class T, T Record::* member>
struct FieldColumns<member> {
  using Held = T;
  Columns<T> columns{};
};

template <class Record, class Members>
struct RecordColumns;

template <class Record, auto... members>
struct RecordColumns<Record, Members<members...>> : FieldColumns<members>... {
  static Type type() {
    return {.kind = Type::Kind::record,
            .contents = {Columns<typename FieldColumns<members>::Held>::type()...},
            .fields = serrate_fields(static_cast<const Record*>(nullptr)).names};
  }
  void bind(Addresses& addresses) { (FieldColumns<members>::columns.bind(addresses), ...); }
  KOKKOS_FORCEINLINE_FUNCTION Record read(Index at, Blame blame) const {
    Record record{};
    ((record.*members = FieldColumns<members>::columns.read(at, blame)), ...);
    return record;
  }
  KOKKOS_FORCEINLINE_FUNCTION void write(Index at, const Record& record) const {
    (FieldColumns<members>::columns.write(at, record.*members), ...);
  }
};

/// Any other type must have been declared with SERRATE_RECORD.
template <class T>
struct Columns : RecordColumns<T, decltype(serrate_fields(static_cast<const T*>(nullptr)))> {};

template <class T>
Columns<T> columns_at(Addresses addresses) {
  Columns<T> columns;
  columns.bind(addresses);
  return columns;
}

}  // namespace internal
}  // namespace serrate::kernel
