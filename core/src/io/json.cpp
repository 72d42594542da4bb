#include <simdjson.h>

#include <array>
#include <charconv>
#include <cmath>

#include "io/to_host.hpp"
#include "ops/operation.hpp"
#include "serrate/convert.hpp"
#include "serrate/slice.hpp"

namespace serrate {
namespace {

using namespace detail;

void feed(simdjson::dom::element value, Sink& sink) {
  using Type = simdjson::dom::element_type;
  switch (value.type()) {
    case Type::ARRAY:
      sink.begin_list();
      for (const simdjson::dom::element item : simdjson::dom::array(value)) feed(item, sink);
      return sink.end_list();
    case Type::OBJECT:
      sink.begin_record(false);
      for (const auto [key, item] : simdjson::dom::object(value)) {
        sink.field(key);
        feed(item, sink);
      }
      return sink.end_record();
    case Type::INT64: return sink.number(std::int64_t(value));
    case Type::UINT64: return sink.number(std::uint64_t(value));
    case Type::DOUBLE: return sink.number(double(value));
    case Type::BOOL: return sink.number(bool(value));
    case Type::STRING: return sink.string(std::string_view(value));
    default: return sink.missing();
  }
}

class JsonWriter final : public Sink {
 public:
  std::string take() { return std::move(json_); }

  void missing() override { add("null"); }
  void string(std::string_view text) override { add(in_quotes(text)); }
  void bytes(std::string_view /*data*/) override {
    fail(ErrorKind::type, "JSON cannot hold bytestrings");
  }
  void begin_list() override { open("["); }
  void end_list() override { close(']'); }
  void begin_record(bool /*is_tuple*/) override { open("{"); }
  void field(std::string_view name) override { open(in_quotes(name) + ":"); }
  void end_record() override { close('}'); }

  void number(Scalar value) override {
    if (value.dtype() == DType::boolean) return add(value.as<bool>() ? "true" : "false");
    if (value.dtype() == DType::uint64) return add(text(value.as<std::uint64_t>()));
    if (is_integer(value.dtype())) return add(text(value.as<Index>()));
    const auto real = value.as<double>();
    add(std::isfinite(real) ? real_text(real)
        : std::isnan(real)  ? "NaN"
        : real < 0          ? "-Infinity"
                            : "Infinity");
  }

 private:
  void add(std::string_view token) {
    if (std::exchange(follows_value_, true)) json_ += ',';
    json_ += token;
  }
  void open(std::string_view token) {
    add(token);
    follows_value_ = false;
  }
  void close(char bracket) {
    json_ += bracket;
    follows_value_ = true;
  }

  std::string json_;
  bool follows_value_ = false;
};

}  // namespace

Array from_json(std::string_view text, CallSite where) {
  const Operation operation("from_json", where, Device());
  simdjson::dom::parser parser;
  simdjson::dom::element document;
  if (const auto error = parser.parse(simdjson::padded_string(text)).get(document)) {
    fail(ErrorKind::value, detail::text("the JSON is malformed: ", simdjson::error_message(error)));
  }
  Builder builder;
  if (!document.is_array()) {
    feed(document, builder);
    return builder.snapshot()[0];
  }
  for (const simdjson::dom::element item : simdjson::dom::array(document)) feed(item, builder);
  return builder.snapshot();
}

std::string to_json(const Array& array, CallSite where) {
  JsonWriter writer;
  visit_item(read(array, "to_json", where), 0, writer);
  return writer.take();
}

}  // namespace serrate
