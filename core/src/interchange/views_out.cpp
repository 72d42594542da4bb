// Lends an array's columns to a Kokkos application.
#include <algorithm>
#include <array>
#include <iterator>

#include "array/exits.hpp"
#include "interchange/foreign.hpp"
#include "interchange/views.hpp"
#include "layout/describe.hpp"
#include "serrate/shape.hpp"
#include "serrate/view_seam.hpp"
#include "support/access.hpp"

namespace serrate::kokkos::seam {
namespace {

using namespace detail;

struct Wanted {
  Column values;
  std::vector<Size> shape;
};

/// Computes only these columns of the operation's operand, and leaves them on the device.
Loan lend_columns(const Operation& operation, std::span<const Wanted> wanted) {
  require_sharing(operation.stream());
  const Origin& origin = operation.origin();
  Request request;
  const auto target = request.targets.emplace_back(std::make_shared<Target>());
  target->delivery = Target::Delivery::on_device;
  for (const auto& [values, shape] : wanted) {
    guard_exit(values, Exit::read, origin.name, origin.site);
    target->columns.push_back(values);
    std::ranges::remove_copy_if(shape, std::back_inserter(target->sizes), &Size::is_known);
  }
  const ArrayPtr checked = Access::state(operation.finish(operation[0]));
  StreamState& stream = *checked->stream;
  std::vector<VerdictPtr> earlier{checked->snapshot().verdict};
  std::erase(earlier, nullptr);
  target->outcome = std::make_shared<Verdict>(stream.id(), std::move(earlier));

  const Started work{hand_over(stream, std::move(request), origin.name, origin.site),
                     target->outcome};
  if (const FailurePtr failure =
          work.completion->is_set() ? work.failure() : work.outcome->failure())
    failure->raise_at(origin.name, origin.site);

  Loan loan{.columns = {}, .stream = vendor_stream(stream), .holder = checked->stream};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    // The memory may be another stream's or another library's, which knows nothing of the borrower.
    const Buffer buffer = stream.mailbox().borrow(target->buffers[i]);
    Memory& memory = loan.columns.emplace_back(
        Memory{.data = buffer.data(), .dtype = buffer.dtype, .owner = buffer.memory});
    for (const Size& size : wanted[i].shape) memory.shape.push_back(size.resolved());
  }
  return loan;
}

/// The content of an option in which no value may be missing.
Layout all_present(const Layout& layout) {
  const auto [content, valid] = unwrap(layout);
  if (!valid) return content;
  require(opposite(valid), [](Probe& at) {
    return ErrorFacts{
        .cause = text("a View cannot hold the missing value at position ", at.position()),
        .hint = "use fill_none or drop_none first"};
  });
  return content;
}

void require_numbers(const Layout& layout, DType dtype) {
  const Layout items = innermost(layout);
  const Leaf* leaf = items.as<Leaf>();
  if (leaf != nullptr && (leaf->is_unknown || leaf->values.dtype() == dtype)) return;
  const bool has_numbers = leaf != nullptr || items.as<Encoded>() != nullptr;
  fail(ErrorKind::type, text("a View of ", to_string(dtype), " cannot hold ", brief_type(items)),
       holds_records(items) ? "take one field at a time"
       : has_numbers        ? "convert the array with values_astype"
                            : "");
}

Column numbers_for_view(const Layout& items, DType dtype) {
  return cast(all_present(items).as<Leaf>()->values, dtype);
}

}  // namespace

Loan lend_numbers(Device device, const Array& array, DType dtype, int rank, CallSite where) {
  constexpr const char* name = "kokkos::to_view";
  const Operation call(name, where, array);
  require_device_of_space(array, device);
  require_numbers(call[0], dtype);
  if (const int found = dimensions(call[0]); found != rank) {
    fail(ErrorKind::type, text("a View of rank ", rank, " cannot hold ", to_string(array.type())),
         found > 1 ? "to_views gives the offsets and values of lists" : "");
  }
  const Operation operation(name, where, rank > 1 ? to_regular(array, std::nullopt) : array);
  Layout items = operation[0];
  std::vector<Size> shape;
  for (int axis = 0; axis < rank; ++axis) {
    const List lists = *all_present(items).as<List>();
    shape.push_back(lists.segments.is_uniform() ? lists.segments.width() : lists.segments.total());
    items = lists.content;
  }
  return lend_columns(operation, std::array{Wanted{numbers_for_view(items, dtype), shape}});
}

Loan lend_lists(Device device, const Array& array, std::optional<DType> dtype, CallSite where) {
  const Operation operation(dtype ? "kokkos::to_views" : "kokkos::to_offsets", where, array);
  require_device_of_space(array, device);
  const int found = dimensions(operation[0]);
  if (found < 2) {
    fail(ErrorKind::type, text("only lists have offsets, not ", to_string(array.type())),
         holds_records(operation[0]) ? "take one field at a time" : "to_view gives numbers");
  }
  if (dtype) require_numbers(operation[0], *dtype);
  if (dtype && found > 2) {
    fail(ErrorKind::type, text("one View of offsets cannot describe ", to_string(array.type())),
         "to_offsets gives the outer offsets, and flatten the lists inside");
  }
  const List lists = *all_present(all_present(operation[0]).as<List>()->content).as<List>();
  const Segments& segments = lists.segments;
  std::vector<Wanted> wanted{{segments.offsets(), {segments.count() + 1}}};
  if (dtype) wanted.push_back({numbers_for_view(lists.content, *dtype), {segments.total()}});
  return lend_columns(operation, wanted);
}

}  // namespace serrate::kokkos::seam
