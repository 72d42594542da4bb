#include "files/column_tree.hpp"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <unordered_set>

#include "interchange/arrow_c.hpp"
#include "interchange/column_choice.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

using Kind = ColumnNode::Kind;
using Role = Part::Role;
using parquet::arrow::SchemaField;
using Id = arrow::Type;

struct NumberType {
  Id::type id;
  parquet::Type::type stored;
  DType dtype;
};

constexpr std::array<NumberType, 12> number_types{{
    {Id::BOOL, parquet::Type::BOOLEAN, DType::boolean},
    {Id::INT8, parquet::Type::INT32, DType::int8},
    {Id::INT16, parquet::Type::INT32, DType::int16},
    {Id::INT32, parquet::Type::INT32, DType::int32},
    {Id::INT64, parquet::Type::INT64, DType::int64},
    {Id::UINT8, parquet::Type::INT32, DType::uint8},
    {Id::UINT16, parquet::Type::INT32, DType::uint16},
    {Id::UINT32, parquet::Type::INT32, DType::uint32},
    {Id::UINT64, parquet::Type::INT64, DType::uint64},
    {Id::FLOAT, parquet::Type::FLOAT, DType::float32},
    {Id::DOUBLE, parquet::Type::DOUBLE, DType::float64},
    {Id::NA, parquet::Type::INT32, DType::int32},
}};

const arrow::DataType* stored_type(const arrow::DataType* type) {
  if (const auto* extension = dynamic_cast<const arrow::ExtensionType*>(type))
    return stored_type(extension->storage_type().get());
  if (const auto* dictionary = dynamic_cast<const arrow::DictionaryType*>(type))
    return stored_type(dictionary->value_type().get());
  return type;
}

std::optional<std::string> metadata_of(const arrow::Field& field, std::string_view key) {
  const int found = field.metadata() ? field.metadata()->FindKey(key) : -1;
  return found < 0 ? std::nullopt : std::optional(field.metadata()->value(found));
}

/// Each step gives false for what the tree cannot describe.
class TreeBuilder {
 public:
  TreeBuilder(const parquet::SchemaDescriptor& schema, const std::vector<int>& columns)
      : schema_(&schema), columns_(&columns) {}

  std::vector<ColumnNode> nodes{ColumnNode()};

  bool add_fields(int record, std::span<const SchemaField> fields, int nesting) {
    Schema schema{.fields = {}, .is_tuple = true};
    std::unordered_set<std::string_view> names;
    for (const SchemaField& field : fields) {
      if (!is_chosen(field)) continue;
      const arrow::Field& described = *field.field;
      const std::string& name = described.name();
      if (!names.insert(name).second || name.find('\0') != std::string::npos) return false;
      schema.is_tuple = schema.is_tuple && metadata_of(described, in_tuple_key) &&
                        name == text(schema.fields.size());
      if (schema.fields.empty()) schema.name = metadata_of(described, record_name_key).value_or("");
      schema.fields.push_back(name);
      if (!add(field, record, path_under(nodes[record].path, name), nesting + 1)) return false;
    }
    nodes[record].schema = std::move(schema);
    nodes[record].end = static_cast<int>(nodes.size());
    return !names.empty();
  }

 private:
  bool is_chosen(const SchemaField& field) const {
    if (field.is_leaf()) return std::ranges::binary_search(*columns_, field.column_index);
    return std::ranges::any_of(field.children, [&](const auto& child) { return is_chosen(child); });
  }

  bool add(const SchemaField& field, int parent, std::string path, int nesting) {
    if (nesting >= max_arrow_depth || metadata_of(*field.field, unknown_key)) return false;
    const int number = static_cast<int>(nodes.size());
    const ColumnNode& above = nodes[parent];
    const bool is_item = above.kind == Kind::list;
    const bool is_optional = field.field->nullable();
    nodes.push_back({.is_optional = is_optional,
                     .level = static_cast<std::int16_t>(above.level + is_item + is_optional),
                     .depth = above.depth + int{is_item},
                     .list = is_item ? parent : above.list,
                     .parent = parent,
                     .end = number + 1,
                     .column = field.column_index,
                     .path = std::move(path)});
    const arrow::DataType& type = *stored_type(field.field->type().get());
    if (field.is_leaf()) return describe_leaf(nodes.back(), type.id());
    if (type.id() == Id::STRUCT) return add_fields(number, field.children, nesting);

    if (!arrow::is_list_like(type.id()) && !arrow::is_list_view(type.id())) return false;
    nodes.back().kind = Kind::list;
    if (const auto* regular = dynamic_cast<const arrow::FixedSizeListType*>(&type)) {
      nodes.back().flavor = Flavor::regular;
      nodes.back().width = regular->list_size();
    }
    if (field.children.size() != 1 ||
        !add(field.children[0], number, nodes[number].path, nesting + 1)) {
      return false;
    }
    nodes[number].end = static_cast<int>(nodes.size());
    return true;
  }

  bool describe_leaf(ColumnNode& node, Id::type id) const {
    const parquet::ColumnDescriptor& column = *schema_->Column(node.column);
    if (column.max_definition_level() != node.level || column.max_repetition_level() != node.depth)
      return false;
    if (const auto* number = std::ranges::find(number_types, id, &NumberType::id);
        number != number_types.end()) {
      node.kind = id == Id::NA ? Kind::nulls : Kind::numbers;
      node.dtype = number->dtype;
      return column.physical_type() == number->stored;
    }
    node.kind = Kind::text;
    node.flavor = arrow::is_string(id) || id == Id::STRING_VIEW ? Flavor::string : Flavor::bytes;
    if (id == Id::FIXED_SIZE_BINARY)
      return column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY;
    return column.physical_type() == parquet::Type::BYTE_ARRAY &&
           (arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id));
  }

  const parquet::SchemaDescriptor* schema_;
  const std::vector<int>* columns_;
};

}  // namespace

std::shared_ptr<const ColumnTree> ColumnTree::of(const parquet::arrow::SchemaManifest& manifest,
                                                 const std::vector<int>& columns) {
  TreeBuilder builder(*manifest.descr, columns);
  builder.nodes.reserve(columns.size() + 1);
  if (!builder.add_fields(0, manifest.schema_fields, 0)) return nullptr;
  return std::make_shared<const ColumnTree>(std::move(builder.nodes));
}

ColumnTree::ColumnTree(std::vector<ColumnNode> nodes) : nodes_(std::move(nodes)) {
  for (int number = 0; number < size(); ++number) {
    ColumnNode& node = nodes_[number];
    node.key =
        std::hash<std::string>()(node.path) + static_cast<std::size_t>(Part::roles * node.depth);
    if (node.kind != Kind::nulls) add_parts(number, parts_);
  }
}

void ColumnTree::add_parts(int node, std::vector<Part>& parts) const {
  const Kind kind = nodes_[node].kind;
  if (nodes_[node].is_optional) parts.push_back({node, Role::mask});
  if (kind == Kind::list || kind == Kind::text) parts.push_back({node, Role::offsets});
  if (nodes_[node].is_leaf()) parts.push_back({node, Role::values});
}

std::vector<Part> ColumnTree::parts_above(int leaf) const {
  std::vector<Part> parts;
  if (leaf > 0) parts = parts_above(nodes_[leaf].parent);
  add_parts(leaf, parts);
  return parts;
}

int ColumnTree::first_leaf(int node) const {
  while (!nodes_[node].is_leaf()) ++node;
  return node;
}

DType ColumnTree::dtype_of(Part part) const {
  if (part.role == Role::values) return nodes_[part.node].dtype;
  return part.role == Role::mask ? DType::boolean : DType::int64;
}

int ColumnTree::owner_of(Part part) const {
  const ColumnNode& node = nodes_[part.node];
  return part.role == Role::values && node.kind == Kind::text ? part.node : node.list;
}

bool ColumnTree::has_type_of(const ColumnTree& other) const {
  const auto facts = [](const ColumnNode& node) {
    return std::tie(node.kind, node.dtype, node.flavor, node.width, node.is_optional, node.end,
                    node.schema.fields, node.schema.is_tuple, node.schema.name);
  };
  return this == &other || std::ranges::equal(nodes_, other.nodes_, {}, facts, facts);
}

}  // namespace serrate::detail
