#include "serrate/node_parameters.hpp"

#include <simdjson.h>

#include <algorithm>

#include "serrate/error.hpp"
#include "support/text.hpp"

namespace serrate {
namespace {

using detail::in_quotes;
using detail::text;
using Entry = NodeParameters::Entry;
using Json = simdjson::dom::element;

/// The result lives as long as `parser`.
Json parse(simdjson::dom::parser& parser, std::string_view json) {
  constexpr std::size_t most_levels = 64;
  Json root;
  auto error = parser.allocate(json.size(), most_levels + 1);
  if (error == simdjson::SUCCESS) error = parser.parse(simdjson::padded_string(json)).get(root);
  if (error != simdjson::SUCCESS)
    raise({.cause = text("a parameter must be JSON: ", simdjson::error_message(error))});
  return root;
}

/// One spelling for each value, with the spaces that Awkward Array's types show.
std::string spell(Json value) {
  std::string parts;
  const auto add = [&](const std::string& part) { parts += text(parts.empty() ? "" : ", ", part); };
  if (simdjson::dom::array array; value.get(array) == simdjson::SUCCESS) {
    for (const Json item : array) add(spell(item));
    return text("[", parts, "]");
  }
  if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS) {
    for (const auto [name, member] : object) add(text(in_quotes(name), ": ", spell(member)));
    return text("{", parts, "}");
  }
  if (value.is_string()) return in_quotes(value.get_string().value_unsafe());
  const bool is_real = value.type() == simdjson::dom::element_type::DOUBLE;
  return is_real ? detail::real_text(value.get_double().value_unsafe()) : simdjson::minify(value);
}

void set(std::vector<Entry>& entries, std::string_view name, std::string json) {
  constexpr std::size_t most_entries = 1024;
  const auto old = std::ranges::find(entries, name, &Entry::first);
  if (json == "null") {
    if (old != entries.end()) entries.erase(old);
  } else if (old != entries.end()) {
    old->second = std::move(json);
  } else if (entries.size() < most_entries) {
    entries.emplace_back(name, std::move(json));
  } else {
    raise({.cause = text("a node can have at most ", most_entries, " parameters")});
  }
}

}  // namespace

NodeParameters::NodeParameters(std::vector<Entry> entries) {
  if (!entries.empty()) entries_ = std::make_shared<const std::vector<Entry>>(std::move(entries));
}

NodeParameters NodeParameters::from_json(std::string_view object) {
  if (object == "{}") return {};
  simdjson::dom::parser parser;
  simdjson::dom::object members;
  if (parse(parser, object).get(members) != simdjson::SUCCESS)
    raise({.cause = "parameters must be a JSON object"});
  std::vector<Entry> all;
  for (const auto [name, value] : members) set(all, name, spell(value));
  return NodeParameters(std::move(all));
}

std::string NodeParameters::to_json() const {
  std::string members;
  for (const auto& [name, json] : entries())
    members += text(members.empty() ? "" : ", ", in_quotes(name), ": ", json);
  return text("{", members, "}");
}

std::span<const Entry> NodeParameters::entries() const {
  return empty() ? std::span<const Entry>() : *entries_;
}

std::optional<std::string> NodeParameters::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &Entry::first);
  return found != entries().end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::string> NodeParameters::find_string(std::string_view name) const {
  const std::optional<std::string> json = find(name);
  if (!json) return std::nullopt;
  simdjson::dom::parser parser;
  std::string_view characters;
  if (parse(parser, *json).get(characters) != simdjson::SUCCESS) {
    raise({.kind = ErrorKind::type,
           .cause = text("the parameter ", name, " must be a string, not ", *json)});
  }
  return std::string(characters);
}

NodeParameters NodeParameters::with(std::string_view name, std::string_view json) const {
  simdjson::dom::parser parser;
  // The name must be valid in a form, and the value no deeper than `from_json` allows.
  parse(parser, text("{", in_quotes(name), ":", json, "}"));
  std::vector<Entry> all(entries().begin(), entries().end());
  set(all, name, spell(parse(parser, json)));
  return NodeParameters(std::move(all));
}

NodeParameters NodeParameters::without(std::string_view name) const {
  std::vector<Entry> all(entries().begin(), entries().end());
  set(all, name, "null");
  return NodeParameters(std::move(all));
}

NodeParameters NodeParameters::with(const NodeParameters& other) const {
  if (empty() || other.empty()) return empty() ? other : *this;
  std::vector<Entry> all = *entries_;
  for (const auto& [name, json] : other.entries()) set(all, name, json);
  return NodeParameters(std::move(all));
}

NodeParameters NodeParameters::shared_with(const NodeParameters& other) const {
  if (entries_ == other.entries_) return *this;
  std::vector<Entry> shared;
  for (const Entry& entry : entries()) {
    if (other.find(entry.first) == entry.second) shared.push_back(entry);
  }
  return NodeParameters(std::move(shared));
}

bool NodeParameters::operator==(const NodeParameters& other) const {
  return std::ranges::is_permutation(entries(), other.entries());
}

}  // namespace serrate
