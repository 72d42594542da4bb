#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace serrate {

/// What Awkward Array calls a node's `parameters`: an immutable map from names to JSON values, in
/// the order in which they were added. A null value is the same as none. Copies share the entries.
class NodeParameters {
 public:
  /// A name, and its value as JSON text in one spelling.
  using Entry = std::pair<std::string, std::string>;

  NodeParameters() = default;

  /// The members of a JSON object, such as `{"unit": "GeV"}`.
  /// @throws ValueError for other text, more than 1,024 members, or more than 64 levels.
  [[nodiscard]] static NodeParameters from_json(std::string_view object);
  [[nodiscard]] std::string to_json() const;

  [[nodiscard]] bool empty() const { return entries_ == nullptr; }
  [[nodiscard]] std::span<const Entry> entries() const;

  /// The value as JSON text.
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
  /// The characters of a value that must be a string.
  /// @throws TypeError if the value is anything else.
  [[nodiscard]] std::optional<std::string> find_string(std::string_view name) const;

  /// Sets one value, which is given as JSON text.
  /// @throws ValueError as `from_json` does.
  [[nodiscard]] NodeParameters with(std::string_view name, std::string_view json) const;
  [[nodiscard]] NodeParameters without(std::string_view name) const;

  /// The entries of both maps. Where they disagree, `other` wins.
  [[nodiscard]] NodeParameters with(const NodeParameters& other) const;
  /// The entries on which both maps agree.
  [[nodiscard]] NodeParameters shared_with(const NodeParameters& other) const;

  /// The order of the entries does not count.
  [[nodiscard]] bool operator==(const NodeParameters& other) const;

 private:
  explicit NodeParameters(std::vector<Entry> entries);

  /// Null if there are none.
  std::shared_ptr<const std::vector<Entry>> entries_;
};

}  // namespace serrate
