#include "datasets/report.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "datasets/totals.hpp"
#include "serrate/buffers.hpp"
#include "serrate/slice.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

/// A call site's file must last as long as the program.
const char* interned(const std::string& name) {
  static std::mutex mutex;
  static auto* const names = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return names->insert(name).first->c_str();
}

struct Writer {
  std::string bytes;

  void operator()(Index value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void operator()(std::string_view value) {
    (*this)(std::ssize(value));
    bytes += value;
  }
  void operator()(const CallSite& site) {
    (*this)(site.file != nullptr ? std::string_view(site.file) : "");
    (*this)(site.line);
  }
  void operator()(const std::pair<Index, Index>& range) {
    (*this)(range.first);
    (*this)(range.second);
  }
  template <class T>
  void operator()(const std::optional<T>& value) {
    (*this)(Index{value.has_value()});
    if (value) (*this)(*value);
  }
};

struct Reader {
  std::string_view rest;

  std::string_view take(Index count) {
    if (count < 0 || count > std::ssize(rest)) refuse();
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }
  Index number() {
    Index value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view string() { return take(number()); }
  template <class Enum>
  Enum one_up_to(Enum last) {
    const Index value = number();
    if (value < 0 || value > static_cast<Index>(last)) refuse();
    return static_cast<Enum>(value);
  }

  void operator()(Index& value) { value = number(); }
  void operator()(std::string& value) { value = string(); }
  void operator()(CallSite& site) {
    const std::string file(string());
    site = {file.empty() ? nullptr : interned(file), static_cast<int>(number())};
  }
  void operator()(std::pair<Index, Index>& range) { range = {number(), number()}; }
  template <class T>
  void operator()(std::optional<T>& value) {
    if (number() != 0) (*this)(value.emplace());
  }

  [[noreturn]] static void refuse() {
    raise({.cause = "a rank has sent a malformed report",
           .hint = "run the same release of serrate on all ranks"});
  }
};

template <class Facts, class Visit>
void for_each_fact(Facts& facts, Visit& visit) {
  const auto all = [&](auto&... fields) { (visit(fields), ...); };
  all(facts.cause, facts.list, facts.value, facts.hint, facts.operation, facts.arguments,
      facts.device, facts.called_at, facts.reported_by, facts.reported_at, facts.file,
      facts.chunk_rows, facts.row);
}

/// As the one item of an array, since a single value has no buffers of its own.
void write_value(const Array& value, Writer& write, CallSite where) {
  const Buffers buffers = to_buffers(value[Slice(new_axis, where)], where);
  write(buffers.form);
  write(std::ssize(buffers.container));
  for (const auto& [key, dense] : buffers.container) {
    write(key);
    write(std::string_view(static_cast<const char*>(dense.data.get()),
                           dense.shape[0] * item_size(dense.dtype)));
  }
}

Array read_value(Reader& read, CallSite where) {
  const std::string_view form = read.string();
  std::map<std::string_view, std::string_view> container;
  for (Index left = read.number(); left > 0; --left) {
    const std::string_view key = read.string();
    container[key] = read.string();
  }
  const auto source = [&](std::string_view form_key, std::string_view role) {
    const auto found = container.find(text(form_key, "-", role));
    if (found == container.end()) Reader::refuse();
    return std::as_bytes(std::span(found->second));
  };
  return from_buffers(form, 1, source, where)[Slice(0, where)];
}

}  // namespace

std::string encode(const Report& report, CallSite where) {
  Writer write;
  write(version());
  write(Index{report.failure.has_value()});
  if (report.failure) {
    write(static_cast<Index>(report.failure->kind));
    for_each_fact(*report.failure, write);
  }
  write(report.data_set);
  write(std::ssize(report.results));
  const std::vector<Array> values = to_host(values_of(report.results), where);
  for (std::size_t i = 0; i < values.size(); ++i) {
    write(static_cast<Index>(report.results[i].how));
    write_value(values[i], write, where);
  }
  return std::move(write.bytes);
}

Report decode(std::string_view bytes, CallSite where) {
  Reader read{bytes};
  if (read.string() != version()) Reader::refuse();
  Report report;
  if (read.number() != 0) {
    report.failure = ErrorFacts{.kind = read.one_up_to(ErrorKind::not_implemented)};
    for_each_fact(*report.failure, read);
  }
  read(report.data_set);
  for (Index left = read.number(); left > 0; --left) {
    const Combine how = read.one_up_to(Combine::histogram);
    report.results.emplace_back(read_value(read, where), how);
  }
  return report;
}

}  // namespace serrate::detail
