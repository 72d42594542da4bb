#include "array/operation.hpp"
#include "interchange/form.hpp"
#include "serrate/buffers.hpp"
#include "support/access.hpp"

namespace serrate {
namespace {

using namespace detail;

template <class Container>
const auto& find_buffer(const Container& container, std::string_view form_key,
                        std::string_view role) {
  const std::string key = text(form_key, "-", role);
  const auto found = container.find(key);
  if (found == container.end()) fail(ErrorKind::value, text("there is no buffer ", in_quotes(key)));
  return found->second;
}

/// The memory of a flat array. One that is not yet in memory is waited for.
Buffer memory_of(const Array& array, CallSite where) {
  const Operation operation("from_buffers", where, array);
  const List* list = as_lists(operation[0]);
  if (list == nullptr || list->content.as<Leaf>() == nullptr)
    fail(ErrorKind::type, "a buffer must be a flat array of numbers");
  const Node& values = *list->content.as<Leaf>()->values.node();
  if (values.kind == Node::Kind::stored) return values.buffer;
  const Array local = operation.finish(operation[0]);
  const Layout computed = read_in_place({&Access::state(local), 1}, "from_buffers", where)[0];
  return as_lists(computed)->content.as<Leaf>()->values.node()->buffer;
}

}  // namespace

Array from_buffers(std::string_view form, Index length, const BufferSource& source,
                   CallSite where) {
  const Operation operation("from_buffers", where, Device());
  const auto copied = [&](std::string_view form_key, std::string_view role) {
    return FormBuffer{{}, source(form_key, role)};
  };
  return operation.finish(as_array(import_form(parse_form(form, copied), length)));
}

Array from_buffers(const Buffers& buffers, CallSite where) {
  const auto source = [&](std::string_view form_key, std::string_view role) {
    const Dense& dense = find_buffer(buffers.container, form_key, role);
    Index bytes = item_size(dense.dtype);
    for (const Index size : dense.shape) bytes *= size;
    return std::span(static_cast<const std::byte*>(dense.data.get()),
                     static_cast<std::size_t>(bytes));
  };
  return from_buffers(buffers.form, buffers.length, source, where);
}

Array from_buffer_arrays(const BufferArrays& buffers, CallSite where) {
  std::vector<Array> operands;
  for (const auto& entry : buffers.container) operands.push_back(entry.second);
  const Operation operation("from_buffers", where, operands);
  const auto shared = [&](std::string_view form_key, std::string_view role) {
    const Buffer buffer = memory_of(find_buffer(buffers.container, form_key, role), where);
    return FormBuffer{{}, {buffer.data<std::byte>(), buffer.bytes()}, buffer.dtype, buffer.memory};
  };
  return operation.finish(as_array(import_form(parse_form(buffers.form, shared), buffers.length)));
}

}  // namespace serrate
