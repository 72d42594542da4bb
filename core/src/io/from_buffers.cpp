// Checks each position in a form's buffers while it is copied, so that no kernel meets a bad one.
#include <algorithm>

#include "io/form.hpp"
#include "io/generate.hpp"
#include "layout/take.hpp"

namespace serrate {
namespace {

using namespace detail;
using Kind = Form::Kind;

/// The `count` items from `first`, which lie within the form's capacity.
Layout import_items(const Form& form, Index first, Index count);

std::string room_in(const Form& form) {
  return text(form.bound_by, " has room for ", counted(form.capacity, "item"));
}

[[noreturn]] void refuse_entry(const FormBuffer& buffer, Index position,
                               const std::string& problem) {
  fail({.cause = text("the buffer ", buffer.key, " has ", buffer[position], " at position ",
                      position, ", ", problem),
        .list = position,
        .value = buffer[position]});
}

/// An empty list may point anywhere.
void check_list(const FormBuffer& starts, Index list, const FormBuffer& stops, Index end,
                const Form& content) {
  const Index start = starts[list];
  const Index stop = stops[end];
  if (start == stop) return;
  if (start < 0) refuse_entry(starts, list, "which is negative");
  if (stop > start && stop <= content.capacity) return;
  fail({.cause = text("the buffer ", stops.key, " has ", stop, " at position ", end, ", ",
                      stop < start ? text("so list ", list, " ends before its start, ", start)
                                   : text("but ", room_in(content))),
        .list = list,
        .value = stop});
}

Layout import_offsets(const Form& form, Index first, Index count) {
  const FormBuffer& offsets = form.buffers[0];
  const Form& content = form.contents[0];
  const Index base = count > 0 ? offsets[first] : 0;
  Index total = 0;
  const Column moved = generate<Index>(count + 1, [&](Index i) {
    if (i == 0) return total;
    check_list(offsets, first + i - 1, offsets, first + i, content);
    return total = offsets[first + i] - base;
  });
  return make_list(Segments::from_offsets(moved, count, total),
                   import_items(content, total > 0 ? base : 0, total), form.flavor);
}

Layout import_starts_and_stops(const Form& form, Index first, Index count) {
  const FormBuffer& starts = form.buffers[0];
  const FormBuffer& stops = form.buffers[1];
  Index total = 0;
  Index reach = 0;
  const Column offsets = generate<Index>(count + 1, [&](Index i) {
    if (i == 0) return total;
    const Index list = first + i - 1;
    check_list(starts, list, stops, list, form.contents[0]);
    const Index length = stops[list] - starts[list];
    if (length > 0) reach = std::max(reach, stops[list]);
    if (__builtin_add_overflow(total, length, &total))
      refuse_entry(stops, list, "which makes too many items to count");
    return total;
  });
  const Segments segments = Segments::from_offsets(offsets, count, total);
  const Column firsts = generate<Index>(count, [&](Index i) { return starts[first + i]; });
  const Layout items = import_items(form.contents[0], 0, reach);
  return make_list(segments, total > 0 ? take(items, segments.positions_from(firsts)) : items,
                   form.flavor);
}

Layout import_indexed(const Form& form, Index first, Index count) {
  const FormBuffer& entries = form.buffers[0];
  const Form& content = form.contents[0];
  const bool is_option = form.kind == Kind::indexed_option;
  Index reach = 0;
  const Column index = generate<Index>(count, [&](Index i) {
    const Index entry = entries[first + i];
    if (entry < 0 && !is_option) refuse_entry(entries, first + i, "which is negative");
    if (entry >= content.capacity) refuse_entry(entries, first + i, "but " + room_in(content));
    reach = std::max(reach, entry + 1);
    return std::max<Index>(entry, -1);
  });
  return take_or_none(import_items(content, 0, reach), index, is_option ? index >= 0 : Column());
}

Column import_mask(const Form& form, Index first, Index count) {
  const FormBuffer& mask = form.buffers[0];
  return generate<bool>(count, [&](Index i) {
    const Index item = first + i;
    const Index flag = form.kind == Kind::byte_masked
                           ? mask[item]
                           : (mask[item / 8] >> (form.lsb_order ? item % 8 : 7 - item % 8)) & 1;
    return (flag != 0) == form.valid_when;
  });
}

Layout import_items(const Form& form, Index first, Index count) {
  switch (form.kind) {
    case Kind::empty: return make_unknown(0);
    case Kind::numbers: {
      const FormBuffer& data = form.buffers[0];
      return make_leaf(Operation::current().copy_in(
          data.bytes.data() + first * item_size(data.dtype), data.dtype, count));
    }
    case Kind::regular:
      return make_list(Segments::uniform(count, form.width),
                       import_items(form.contents[0], first * form.width, count * form.width),
                       form.flavor);
    case Kind::offsets: return import_offsets(form, first, count);
    case Kind::starts_and_stops: return import_starts_and_stops(form, first, count);
    case Kind::indexed:
    case Kind::indexed_option: return import_indexed(form, first, count);
    case Kind::byte_masked:
    case Kind::bit_masked:
      return masked(import_items(form.contents[0], first, count), import_mask(form, first, count));
    case Kind::unmasked:
      return make_option(truth(true), import_items(form.contents[0], first, count));
    case Kind::record: break;
  }
  std::vector<Layout> fields;
  for (const Form& field : form.contents) fields.push_back(import_items(field, first, count));
  return make_record(form.schema, std::move(fields), count);
}

}  // namespace

Array from_buffers(std::string_view form, Index length, const BufferSource& source,
                   CallSite where) {
  const Operation operation("from_buffers", where, Device());
  if (length < 0) fail(ErrorKind::value, text("an array cannot have the length ", length));
  const Form root = parse_form(form, source);
  if (length > root.capacity) {
    fail({.cause = text("the length is ", length, ", but ", room_in(root)), .value = length});
  }
  return operation.finish(as_array(import_items(root, 0, length)));
}

Array from_buffers(const Buffers& buffers, CallSite where) {
  const auto source = [&](std::string_view form_key, std::string_view role) {
    const std::string key = text(form_key, "-", role);
    const auto found = buffers.container.find(key);
    if (found == buffers.container.end())
      fail(ErrorKind::value, text("there is no buffer ", in_quotes(key)));
    const Dense& dense = found->second;
    Index bytes = item_size(dense.dtype);
    for (const Index size : dense.shape) bytes *= size;
    return std::span(static_cast<const std::byte*>(dense.data.get()),
                     static_cast<std::size_t>(bytes));
  };
  return from_buffers(buffers.form, buffers.length, source, where);
}

}  // namespace serrate
