// How an array is made of flat columns. There are six kinds of node, and all are immutable.
//
// `make_*` gives a new node, which has no parameters. A node's `with*` members rebuild it around
// other parts, and keep everything else that it says.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "graph/segments.hpp"
#include "serrate/encoding.hpp"
#include "serrate/node_parameters.hpp"
#include "support/recycler.hpp"

namespace serrate::detail {

/// The most lists and records inside one another, counting an array's outer dimension. Every
/// algorithm recurses over a layout, so making a deeper one fails.
inline constexpr int max_nesting = 256;

/// @throws ValueError if `levels` exceeds `max_nesting`.
void require_nesting(std::size_t levels);

/// The most alternatives of a union, whose tags are int8.
inline constexpr std::size_t max_alternatives = 128;

/// @throws ValueError if `count` exceeds `max_alternatives`.
void require_alternatives(std::size_t count);

/// A sequence of items. Its columns are lazy, so a layout costs nothing until they are evaluated.
class Layout {
 public:
  template <class Kind>
  Layout(Kind kind, Size length);

  [[nodiscard]] const Size& length() const;

  /// The node as that kind, or null.
  template <class Kind>
  [[nodiscard]] const Kind* as() const;

  /// Calls the one of `cases` that takes this kind of node. There must be a case for each kind by
  /// name, so a new kind stops the build wherever it needs a rule.
  template <class... Cases>
  decltype(auto) visit(const Cases&... cases) const;

  /// The parameters that are only carried along. See layout/parameters.hpp for the others.
  [[nodiscard]] const NodeParameters& parameters() const;
  /// Whether this node or one inside it has such parameters.
  [[nodiscard]] bool has_parameters() const;
  [[nodiscard]] Layout with_parameters(const NodeParameters& replacement) const;

  /// Whether there are lists or strings at any depth.
  [[nodiscard]] bool has_lists() const;

  /// The list dimensions between an item and its numbers or strings, by the shallowest and the
  /// deepest field or alternative.
  [[nodiscard]] int min_depth() const;
  [[nodiscard]] int max_depth() const;

  /// The most lists and records inside one another.
  [[nodiscard]] int nesting() const;

  [[nodiscard]] bool operator==(const Layout& other) const { return node_ == other.node_; }

 private:
  struct Shared;
  std::shared_ptr<const Shared> node_;
};

struct Leaf {
  Column values;
  /// The items of a list that has none, which merge with any type and otherwise act as float64.
  bool is_unknown = false;
  NodeParameters parameters{};

  [[nodiscard]] Layout with_values(const Column& replacement) const;
};

/// Numbers that mean something else than their dtype says. An algorithm that does not know this
/// node refuses it, and so never computes on what is stored. See layout/elements.hpp.
struct Encoded {
  Encoding encoding;
  /// Of the dtype `encoding.stored()`. For complex numbers, the real parts.
  Column values;
  /// No column, unless the numbers are complex.
  Column imaginary{};
  NodeParameters parameters{};

  /// The same node, with `change` applied to each of its columns.
  template <class Change>
  [[nodiscard]] Layout map(const Change& change, const Size& length) const {
    return {Encoded{encoding, change(values), imaginary ? change(imaginary) : Column(), parameters},
            length};
  }
};

/// What a list is to its user. A `var` list may still have uniform segments.
enum class Flavor : std::uint8_t { var, regular, string, bytes };

/// The segments cover the content exactly.
struct List {
  Segments segments;
  Layout content;
  Flavor flavor;
  NodeParameters parameters{};

  [[nodiscard]] Layout with(Segments other_segments, Layout other_content) const;
  [[nodiscard]] Layout with_content(Layout replacement) const;
  [[nodiscard]] bool is_regular() const { return flavor == Flavor::regular; }
  [[nodiscard]] bool is_text() const { return flavor == Flavor::string || flavor == Flavor::bytes; }
};

struct Schema {
  /// For a tuple, "0", "1" and so on.
  std::vector<std::string> fields;
  bool is_tuple = false;
  std::string name{};
  NodeParameters parameters{};

  static Schema tuple(std::size_t size, std::string name = {});
  [[nodiscard]] std::optional<std::size_t> find(std::string_view field) const;
};

/// Selecting records only notes the selection. A field is gathered when it is asked for, so the
/// fields that are never used cost nothing.
struct Record {
  struct Table {
    Schema schema;
    std::vector<Layout> columns;
    bool has_lists = false;
    bool has_parameters = false;
    int min_depth = 0;
    int max_depth = 0;
    int nesting = 0;
  };

  std::shared_ptr<const Table> table;
  /// The arguments of a deferred `take`, or no columns.
  Column index{};
  Column live{};

  [[nodiscard]] const Schema& schema() const { return table->schema; }
  [[nodiscard]] std::size_t size() const { return table->columns.size(); }
  [[nodiscard]] Layout field(std::size_t number) const;
  [[nodiscard]] std::vector<Layout> fields() const;

  /// `length` records of other `columns` for the same table, whose selection stays deferred.
  [[nodiscard]] Layout with_table(Schema other_schema, std::vector<Layout> columns,
                                  const Size& length) const;
};

/// The content has an item for every position, and is not itself an option. Under a missing value,
/// lists that are not regular are empty, and numbers have no meaning.
struct Option {
  Column valid;
  Layout content;
  NodeParameters parameters{};

  /// As `make_option`.
  [[nodiscard]] Layout with(const Column& other_valid, const Layout& other_content) const;
  [[nodiscard]] Layout with_content(const Layout& replacement) const;
};

/// A sparse union: as in an option, each alternative has an item for every position, and its lists
/// that are not regular are empty under the other tags. There are at least two, and none is an
/// option, a union or of unknown type. See layout/unions.hpp.
struct Union {
  /// int8.
  Column tags;
  std::vector<Layout> contents;
  NodeParameters parameters{};

  /// Where the item is of that alternative.
  [[nodiscard]] Column holds(std::size_t number) const {
    return equal(tags, static_cast<Index>(number));
  }

  /// Other tags, and `change` applied to each alternative, which must stay distinct.
  template <class Change>
  [[nodiscard]] Layout map(const Column& other_tags, const Change& change,
                           const Size& length) const {
    Union changed{other_tags, {}, parameters};
    for (const Layout& content : contents) changed.contents.push_back(change(content));
    return {std::move(changed), length};
  }
};

struct Layout::Shared {
  using Kind = std::variant<Leaf, Encoded, List, Record, Option, Union>;

  Kind kind;
  Size length;
  bool has_lists = false;
  bool has_parameters = false;
  int min_depth = 0;
  int max_depth = 0;
  int nesting = 0;

  Shared(Kind node, Size items);
};

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};

/// `Layout::visit`, for a node that is in no layout yet.
template <class Kinds, class... Cases>
decltype(auto) visit_kind(const Kinds& kind, const Cases&... cases) {
  static_assert(sizeof...(Cases) == std::variant_size_v<Kinds>, "each kind of node needs a case");
  return std::visit(Overloads<Cases...>{cases...}, kind);
}

template <class... Cases>
decltype(auto) Layout::visit(const Cases&... cases) const {
  return visit_kind(node_->kind, cases...);
}

template <class Kind>
Layout::Layout(Kind kind, Size length)
    : node_(std::allocate_shared<Shared>(Recycler<Shared>(), std::move(kind), std::move(length))) {}

template <class Kind>
const Kind* Layout::as() const {
  return std::get_if<Kind>(&node_->kind);
}

inline const Size& Layout::length() const { return node_->length; }
inline bool Layout::has_lists() const { return node_->has_lists; }
inline bool Layout::has_parameters() const { return node_->has_parameters; }
inline int Layout::min_depth() const { return node_->min_depth; }
inline int Layout::max_depth() const { return node_->max_depth; }
inline int Layout::nesting() const { return node_->nesting; }

Layout make_leaf(Column values);
Layout make_encoded(Encoding encoding, const Column& values, const Column& imaginary = {});
Layout make_unknown(const Size& length);
Layout make_list(Segments segments, Layout content, Flavor flavor = Flavor::var);
Layout make_regular(const Size& count, const Size& width, Layout content);
Layout make_record(Schema schema, std::vector<Layout> fields, const Size& length);
/// The lists of `content` must be empty where `valid` is false; `masked` sees to that. An option
/// inside is merged, and no mask gives `content` itself.
Layout make_option(const Column& valid, const Layout& content);

/// The layout of an array that has these items.
inline Layout as_array(const Layout& items) { return make_regular(1, items.length(), items); }

inline bool is_unknown(const Layout& layout) {
  return layout.as<Leaf>() != nullptr && layout.as<Leaf>()->is_unknown;
}

/// The node as a dimension, which a string is not; or null.
inline const List* as_lists(const Layout& layout) {
  const List* list = layout.as<List>();
  return list != nullptr && !list->is_text() ? list : nullptr;
}

/// A layout seen through its option, if it has one.
struct Unwrapped {
  Layout content;
  /// No column, if nothing can be missing.
  Column valid;
};
Unwrapped unwrap(const Layout& layout);

/// The inverse of `unwrap`: as `make_option`, with the parameters of the option that `model` is, if
/// it is one.
Layout rewrap(const Layout& model, const Column& valid, const Layout& content);

/// The content of an option or of a dimension; null for any other node.
const Layout* wrapped_by(const Layout& layout);

/// Calls `action` for the node and then for every node inside it. The fields of records are taken
/// as they are stored, without a deferred selection.
template <class Action>
void for_each_node(const Layout& layout, const Action& action) {
  action(layout);
  layout.visit([](const Leaf&) {}, [](const Encoded&) {},
               [&](const Union& mixed) {
                 for (const Layout& content : mixed.contents) for_each_node(content, action);
               },
               [&](const List& list) { for_each_node(list.content, action); },
               [&](const Record& record) {
                 for (const Layout& field : record.table->columns) for_each_node(field, action);
               },
               [&](const Option& option) { for_each_node(option.content, action); });
}

/// The same record, with `change` applied to each field.
template <class Change>
Layout map_fields(const Layout& layout, const Change& change,
                  const std::optional<Size>& length = {}) {
  const Record& record = *layout.as<Record>();
  std::vector<Layout> fields;
  for (std::size_t i = 0; i < record.size(); ++i) fields.push_back(change(record.field(i)));
  return make_record(record.schema(), std::move(fields), length.value_or(layout.length()));
}

}  // namespace serrate::detail
