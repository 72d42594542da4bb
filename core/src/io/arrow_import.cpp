#include "io/arrow_import.hpp"

#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>
#include <arrow/table.h>

#include <algorithm>

#include "io/generate.hpp"
#include "layout/take.hpp"
#include "ops/operation.hpp"

namespace serrate::detail {
namespace {

Layout import_field(const arrow::Array& array, bool is_nullable, const std::string& path);

Layout import_numbers(const arrow::Array& array, DType dtype) {
  const auto* first = array.data()->GetValues<std::byte>(1, array.offset() * item_size(dtype));
  return make_leaf(Operation::current().copy_in(first, dtype, array.length()));
}

/// The offsets of a list or string array, moved to start at 0, and where its items began.
template <class Lists>
std::pair<Segments, Index> import_offsets(const Lists& lists) {
  const Index count = lists.length();
  if (count == 0) return {Segments::uniform(0, 0), 0};
  const Index first = lists.value_offset(0);
  const Column offsets =
      generate<Index>(count + 1, [&](Index i) { return lists.value_offset(i) - first; });
  return {Segments::from_offsets(offsets, count, lists.value_offset(count) - first), first};
}

template <class Lists>
Layout import_lists(const arrow::Array& array, const std::string& path) {
  const auto& lists = static_cast<const Lists&>(array);
  const auto [segments, first] = import_offsets(lists);
  const auto items = lists.values()->Slice(first, segments.total().resolved());
  return make_list(segments, import_field(*items, array.type()->field(0)->nullable(), path));
}

template <class Strings>
Layout import_text(const arrow::Array& array, Flavor flavor) {
  const auto& strings = static_cast<const Strings&>(array);
  const auto [segments, first] = import_offsets(strings);
  const Column characters = Operation::current().copy_in(strings.raw_data() + first, DType::uint8,
                                                         segments.total().resolved());
  return make_list(segments, make_leaf(characters), flavor);
}

Layout import_records(const arrow::StructArray& records, const std::string& path) {
  Schema schema;
  std::vector<Layout> fields;
  for (int i = 0; i < records.num_fields(); ++i) {
    const arrow::Field& field = *records.type()->field(i);
    schema.fields.push_back(field.name());
    fields.push_back(
        import_field(*records.field(i), field.nullable(), text(path, ".", field.name())));
  }
  return make_record(std::move(schema), std::move(fields), records.length());
}

Layout import_values(const arrow::Array& array, const std::string& path) {
  using Id = arrow::Type;
  const Index length = array.length();
  switch (array.type_id()) {
    case Id::NA: return make_unknown(length);
    case Id::BOOL:
      return make_leaf(generate<bool>(length, [&](Index i) {
        return static_cast<const arrow::BooleanArray&>(array).Value(i);
      }));
    case Id::INT8: return import_numbers(array, DType::int8);
    case Id::INT16: return import_numbers(array, DType::int16);
    case Id::INT32: return import_numbers(array, DType::int32);
    case Id::INT64: return import_numbers(array, DType::int64);
    case Id::UINT8: return import_numbers(array, DType::uint8);
    case Id::UINT16: return import_numbers(array, DType::uint16);
    case Id::UINT32: return import_numbers(array, DType::uint32);
    case Id::UINT64: return import_numbers(array, DType::uint64);
    case Id::FLOAT: return import_numbers(array, DType::float32);
    case Id::DOUBLE: return import_numbers(array, DType::float64);
    case Id::STRING: return import_text<arrow::StringArray>(array, Flavor::string);
    case Id::LARGE_STRING: return import_text<arrow::LargeStringArray>(array, Flavor::string);
    case Id::BINARY: return import_text<arrow::BinaryArray>(array, Flavor::bytes);
    case Id::LARGE_BINARY: return import_text<arrow::LargeBinaryArray>(array, Flavor::bytes);
    case Id::LIST:
    case Id::MAP: return import_lists<arrow::ListArray>(array, path);
    case Id::LARGE_LIST: return import_lists<arrow::LargeListArray>(array, path);
    case Id::STRUCT: return import_records(static_cast<const arrow::StructArray&>(array), path);
    case Id::EXTENSION:
      return import_values(*static_cast<const arrow::ExtensionArray&>(array).storage(), path);
    case Id::FIXED_SIZE_BINARY: {
      const auto& strings = static_cast<const arrow::FixedSizeBinaryArray&>(array);
      const Column bytes = Operation::current().copy_in(strings.raw_values(), DType::uint8,
                                                        length * strings.byte_width());
      return make_list(Segments::uniform(length, strings.byte_width()), make_leaf(bytes),
                       Flavor::bytes);
    }
    case Id::FIXED_SIZE_LIST: {
      const auto& lists = static_cast<const arrow::FixedSizeListArray&>(array);
      const auto items =
          lists.values()->Slice(lists.value_offset(0), length * lists.value_length());
      return make_regular(length, lists.value_length(),
                          import_field(*items, array.type()->field(0)->nullable(), path));
    }
    case Id::DICTIONARY: {
      const auto& codes = static_cast<const arrow::DictionaryArray&>(array);
      const Column index = generate<Index>(
          length, [&](Index i) { return codes.IsValid(i) ? codes.GetValueIndex(i) : -1; });
      return take(import_field(*codes.dictionary(), false, path), index, index >= 0);
    }
    default:
      fail(ErrorKind::not_implemented,
           text("the column ", in_quotes(path), " has the type ", array.type()->ToString(),
                ", which serrate does not support"),
           "choose the other columns with the option 'columns'");
  }
}

Layout import_field(const arrow::Array& array, bool is_nullable, const std::string& path) {
  const Layout values = import_values(array, path);
  // A field that is not nullable may still have nulls, but only under a parent's.
  if (!is_nullable) return values;
  if (array.null_count() == 0) return make_option(truth(true), values);
  return masked(values, generate<bool>(array.length(), [&](Index i) { return array.IsValid(i); }));
}

}  // namespace

Layout import_table(const arrow::Table& table) {
  Schema schema;
  std::vector<Layout> fields;
  for (int i = 0; i < table.num_columns(); ++i) {
    const arrow::Field& field = *table.field(i);
    const arrow::ArrayVector& chunks = table.column(i)->chunks();
    const auto column = chunks.empty()       ? arrow::MakeEmptyArray(field.type())
                        : chunks.size() == 1 ? chunks[0]
                                             : arrow::Concatenate(chunks);
    const arrow::Status status = column.ok() ? (*column)->ValidateFull() : column.status();
    if (!status.ok()) {
      fail(ErrorKind::value,
           text("the column ", in_quotes(field.name()), " cannot be read: ", status.message()));
    }
    schema.fields.push_back(field.name());
    fields.push_back(import_field(**column, field.nullable(), field.name()));
  }
  return make_record(std::move(schema), std::move(fields), table.num_rows());
}

}  // namespace serrate::detail
