// A `Hist` as one array, which pickles and the ranks of a cluster exchange.
#include <bit>

#include "array/operation.hpp"
#include "serrate/convert.hpp"
#include "serrate/hist.hpp"
#include "serrate/parameters.hpp"
#include "serrate/value.hpp"

namespace serrate {
namespace {

using namespace detail;

constexpr std::string_view parameter = "serrate.Hist";
constexpr Index format_version = 1;

template <class T, class Spell>
std::string json_list(const std::vector<T>& items, const Spell& spell) {
  std::string joined;
  for (const T& item : items) joined += text(joined.empty() ? "" : ",", spell(item));
  return text("[", joined, "]");
}

/// JSON has no infinities, so an edge is written as its bits.
std::string to_json(const HistAxis& axis) {
  const auto bits = [](double edge) { return std::bit_cast<Index>(edge); };
  return text(R"({"kind":)", static_cast<int>(axis.kind), R"(,"count":)", axis.count,
              R"(,"edges":)", json_list(axis.edges, bits), R"(,"integers":)",
              json_list(axis.integers, std::identity()), R"(,"strings":)",
              json_list(axis.strings, &in_quotes), R"(,"underflow":)", axis.underflow,
              R"(,"overflow":)", axis.overflow, R"(,"grows":)", axis.grows, "}");
}

template <class Enum>
Enum one_up_to(Enum last, const Value& value) {
  const auto number = value.as<Index>();
  if (number < 0 || number > static_cast<Index>(last))
    fail(ErrorKind::value, "the description of the histogram is damaged");
  return static_cast<Enum>(number);
}

HistAxis axis_from(const Value& value) {
  std::vector<double> edges;
  for (const Value& bits : value["edges"].items())
    edges.push_back(std::bit_cast<double>(bits.as<Index>()));
  return {one_up_to(HistAxis::Kind::strings, value["kind"]),
          value["count"].as<Index>(),
          std::move(edges),
          value["integers"].as<std::vector<Index>>(),
          value["strings"].as<std::vector<std::string>>(),
          value["underflow"].as<bool>(),
          value["overflow"].as<bool>(),
          value["grows"].as<bool>()};
}

}  // namespace

Array Hist::to_array(CallSite where) const {
  const Array records = contents(where);
  const std::string description =
      text(R"({"version":)", format_version, R"(,"storage":)", static_cast<int>(storage()),
           R"(,"weighted":)", is_weighted(), R"(,"axes":)",
           json_list(axes(), [](const HistAxis& axis) { return to_json(axis); }), "}");
  return with_parameter(records, parameter, description, where);
}

Hist Hist::from_array(const Array& array, CallSite where) {
  const Operation operation("histogram", where, array);
  const std::optional<std::string> json = parameters(array).find(parameter);
  if (!json) fail(ErrorKind::value, "the array is no histogram", "Hist::to_array gives one");
  const Value description = to_list(from_json(*json, where), where);
  if (const auto version = description["version"].as<Index>(); version != format_version) {
    fail(ErrorKind::value,
         text("the histogram has version ", version,
              " of serrate's format, and this release reads version ", format_version),
         "upgrade serrate");
  }
  std::vector<HistAxis> axes;
  for (const Value& axis : description["axes"].items()) axes.push_back(axis_from(axis));
  return {std::move(axes), one_up_to(Storage::means, description["storage"]), array,
          description["weighted"].as<bool>(), where};
}

}  // namespace serrate
