#include "interchange/arrow_form.hpp"

#include <array>
#include <charconv>

#include "array/operation.hpp"
#include "interchange/arrow_views.hpp"
#include "ops/fields.hpp"

namespace serrate::detail {
namespace {

using Kind = Form::Kind;

[[noreturn]] void refuse_type(const ArrowNode& node) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> names{{
      {"e", "float16"},
      {"d:", "decimal"},
      {"tdD", "date32"},
      {"tdm", "date64"},
      {"tt", "time"},
      {"ts", "timestamp"},
      {"tD", "duration"},
      {"ti", "interval"},
      {"+u", "union"},
      {"+r", "run_end_encoded"},
  }};
  std::string name = in_quotes(node.format());
  for (const auto& [prefix, known] : names) {
    if (node.format().starts_with(prefix)) name = known;
  }
  fail(ErrorKind::not_implemented,
       text(node.subject(), " has the type ", name, ", which serrate does not support"),
       node.path().empty() ? "" : "choose the other columns with the option 'columns'");
}

std::optional<DType> number_type(std::string_view format) {
  const std::size_t number = arrow_number_formats.find(format);
  if (format.size() != 1 || number == std::string_view::npos) return std::nullopt;
  return static_cast<DType>(number);
}

/// The number after the colon in the format of a type of fixed size.
Index width_of(const ArrowNode& node) {
  const std::string_view digits = node.format().substr(node.format().find(':') + 1);
  std::int32_t width = -1;
  if (std::from_chars(digits.begin(), digits.end(), width).ptr != digits.end() || width < 0 ||
      (width > 0 && node.end() > ArrowNode::most_items / width)) {
    node.refuse(text("it has the format ", in_quotes(node.format())));
  }
  return width;
}

Form around(Kind kind, std::vector<FormBuffer> buffers, Form content, Flavor flavor = Flavor::var) {
  Form form{.kind = kind, .buffers = std::move(buffers), .flavor = flavor};
  form.contents.push_back(std::move(content));
  return form;
}

Form numbers(const FormBuffer& data) {
  return {.kind = Kind::numbers, .buffers = {data}, .capacity = data.size(), .bound_by = data.key};
}

Form regular(const ArrowNode& node, Form content, Flavor flavor) {
  const Index width = width_of(node);
  if (content.capacity < node.end() * width) node.refuse("its child is too short");
  Form form = around(Kind::regular, {}, std::move(content), flavor);
  form.width = width;
  return form;
}

FormBuffer offsets_of(const ArrowNode& node, bool is_large) {
  return node.buffer(1, "offsets", is_large ? DType::int64 : DType::int32, node.end() + 1);
}

Form strings(const ArrowNode& node, bool is_large, Flavor flavor) {
  const FormBuffer offsets = offsets_of(node, is_large);
  // Only the last offset tells the size of the characters, and the host cannot read a GPU's.
  const bool is_on_host = Operation::current().stream().device() == Device();
  const Index size = node.length() == 0     ? 0
                     : is_on_host           ? offsets[node.end()]
                     : node.lacks_buffer(2) ? 0
                                            : ArrowNode::most_items;
  Form characters = numbers(node.buffer(2, "characters", DType::uint8, size));
  characters.is_open_ended = !is_on_host;
  return around(Kind::offsets, {offsets}, std::move(characters), flavor);
}

void note_fields(const ArrowNode& node, ColumnChoice& columns) {
  columns.note(node.path());
  for (Index i = 0; i < node.child_count(); ++i) note_fields(node.child(i), columns);
}

class Describer {
 public:
  explicit Describer(ColumnChoice& columns) : columns_(&columns) {}

  /// A field that is not nullable may still have nulls where its parent has, which mean nothing.
  Form field(const ArrowNode& node, bool is_nullable, bool is_under_nulls) const {
    Form form = values(node, is_under_nulls || node.has_bitmap());
    if (node.has_nulls() && (is_nullable || !is_under_nulls)) {
      form = around(Kind::bit_masked, {node.bitmap()}, std::move(form));
    } else if (is_nullable && form.kind != Kind::empty) {
      form = around(Kind::unmasked, {}, std::move(form));
    }
    form.skip = node.offset();
    form.capacity = node.length();
    form.bound_by = node.subject();
    return form;
  }

 private:
  Form child(const ArrowNode& node, bool is_under_nulls = false) const {
    return field(node, node.is_nullable(), is_under_nulls);
  }

  bool is_chosen(const ArrowNode& node) const {
    if (node.format() == "n") return columns_->takes_untyped(node.path());
    if (columns_->takes_all() || node.child_count() == 0) return columns_->takes(node.path());
    bool found = false;
    for (Index i = 0; i < node.child_count(); ++i) found = is_chosen(node.child(i)) || found;
    return found;
  }

  Form records(const ArrowNode& node, bool is_under_nulls) const {
    Form form{.kind = Kind::record};
    std::vector<std::string> names;
    bool is_tuple = node.child_count() > 0;
    std::string record_name;
    for (Index i = 0; i < node.child_count(); ++i) {
      const ArrowNode member = node.child(i);
      if (!is_chosen(member)) continue;
      if (member.length() < node.end()) member.refuse("it is shorter than its parent");
      is_tuple = is_tuple && member.metadata(in_tuple_key) && member.name() == text(names.size());
      if (names.empty()) record_name = member.metadata(record_name_key).value_or("");
      names.emplace_back(member.name());
      form.contents.push_back(child(member, is_under_nulls));
    }
    form.schema = schema_for(names, names.size(), record_name);
    form.schema.is_tuple = is_tuple && !names.empty();
    if (node.child_count() == 0) {
      form.schema.is_tuple = node.metadata(empty_tuple_key).has_value();
      form.schema.name = node.metadata(empty_record_name_key).value_or("");
    }
    return form;
  }

  Form decoded(const ArrowNode& node, const ArrowNode& dictionary) const {
    const std::optional<DType> dtype = number_type(node.format());
    if (!dtype || !is_integer(*dtype)) node.refuse("its dictionary's codes are not integers");
    std::vector buffers{node.buffer(1, "codes", *dtype, node.end())};
    if (node.has_nulls()) buffers.push_back(node.bitmap());
    return around(Kind::dictionary, std::move(buffers), field(dictionary, false, false));
  }

  Form values(const ArrowNode& node, bool is_under_nulls) const {
    const std::string_view format = node.format();
    if (const std::optional<ArrowNode> dictionary = node.dictionary())
      return decoded(node, *dictionary);
    if (format == "b") return {.kind = Kind::bits, .buffers = {node.bitmap(1)}};
    if (const std::optional<DType> dtype = number_type(format))
      return numbers(node.buffer(1, "values", *dtype, node.end()));
    if (format == "n") {
      const bool may_be_unknown = node.length() == 0 || is_under_nulls;
      return {.kind = may_be_unknown && node.metadata(unknown_key) ? Kind::empty : Kind::nulls};
    }
    if (format == "u" || format == "U") return strings(node, format == "U", Flavor::string);
    if (format == "z" || format == "Z") return strings(node, format == "Z", Flavor::bytes);
    if (format == "vu" || format == "vz") {
      const auto [offsets, characters] = unpack_string_views(node);
      return around(Kind::offsets, {offsets}, numbers(characters),
                    format == "vu" ? Flavor::string : Flavor::bytes);
    }
    if (format.starts_with("w:")) {
      const Index bytes = node.end() * width_of(node);
      return regular(node, numbers(node.buffer(1, "bytes", DType::uint8, bytes)), Flavor::bytes);
    }
    if (format == "+l" || format == "+L" || format == "+m")
      return around(Kind::offsets, {offsets_of(node, format == "+L")}, child(node.child(0)));
    if (format == "+vl" || format == "+vL") {
      const auto [starts, stops] =
          unpack_list_views(node, format == "+vL" ? DType::int64 : DType::int32);
      return around(Kind::starts_and_stops, {starts, stops}, child(node.child(0)));
    }
    if (format.starts_with("+w:"))
      return regular(node, child(node.child(0), is_under_nulls), Flavor::regular);
    if (format == "+s") return records(node, is_under_nulls);
    refuse_type(node);
  }

  ColumnChoice* columns_;
};

}  // namespace

Form arrow_form(const ArrowSchema& schema, const ArrowArray* array,
                const std::shared_ptr<const void>& owner, ColumnChoice& columns) {
  const ArrowNode root(&schema, array, owner);
  if (!columns.takes_all()) note_fields(root, columns);
  Form form = Describer(columns).field(root, false, false);
  if (form.kind != Kind::record || form.schema.fields != std::vector<std::string>{""}) return form;
  Form column = std::move(form.contents[0]);
  column.skip += form.skip;
  column.capacity = form.capacity;
  return column;
}

}  // namespace serrate::detail
