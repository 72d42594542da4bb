#include "serrate/items.hpp"

#include "interchange/generate.hpp"
#include "interchange/to_host.hpp"
#include "support/access.hpp"

namespace serrate {
namespace {

using namespace detail;

Column part_of(const Column& column, Index first, Index count) {
  return Operation::current().adopt(column.node()->buffer.part(count > 0 ? first : 0, count));
}

/// As `take` of a run, but on the host, so that the result needs no worker.
Layout run_of(const Layout& layout, Index first, Index count) {
  return layout.visit(
      [&](const Leaf& leaf) { return leaf.with_values(part_of(leaf.values, first, count)); },
      [&](const Encoded& numbers) {
        return numbers.map([&](const Column& part) { return part_of(part, first, count); }, count);
      },
      [&](const Union& mixed) {
        const auto inside = [&](const Layout& content) { return run_of(content, first, count); };
        return mixed.map(part_of(mixed.tags, first, count), inside, count);
      },
      [&](const List& list) {
        const Segments& from = list.segments;
        const Index start = host_start(from, first);
        const auto offset = [&](Index i) { return host_start(from, first + i) - start; };
        const Segments to =
            from.is_uniform()
                ? Segments::uniform(count, from.width())
                : Segments::from_offsets(generate<Index>(count + 1, offset), count, offset(count));
        return list.with(to, run_of(list.content, start, offset(count)));
      },
      [&](const Record&) {
        return map_fields(
            layout, [&](const Layout& field) { return run_of(field, first, count); }, count);
      },
      [&](const Option& option) {
        const Column& valid = option.valid;
        return option.with(valid.constant() ? element(valid, 0) : part_of(valid, first, count),
                           run_of(option.content, first, count));
      });
}

}  // namespace

Items::Items(const Array& array, CallSite where)
    : items_(std::make_shared<const Layout>(read_items(array, "iteration", where))),
      are_lent_(is_read_in_loan(*Access::state(array))) {}

Index Items::size() const { return items_->length().resolved(); }

std::optional<Array> Items::at(Index position, CallSite where) const {
  const Operation operation("iteration", where, Device());
  if (position < 0 || position >= size()) {
    fail({.kind = ErrorKind::index,
          .cause = text("index ", position, " is out of range for ", counted(size(), "item")),
          .value = position});
  }
  const auto [content, valid] = unwrap(*items_);
  if (valid && !host_is_valid(valid, position)) return std::nullopt;
  const Union* mixed = content.as<Union>();
  Array item = operation.finish(run_of(
      mixed != nullptr ? mixed->contents[host_tag(*mixed, position)] : content, position, 1));
  if (are_lent_) return borrowing(std::move(item));
  return item;
}

}  // namespace serrate
