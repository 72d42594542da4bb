// Arrays that share the memory of a Kokkos application's Views.
#include <dlpack/dlpack.h>

#include "interchange/foreign.hpp"
#include "interchange/views.hpp"
#include "layout/describe.hpp"
#include "layout/take.hpp"
#include "serrate/dlpack.hpp"
#include "serrate/records.hpp"
#include "serrate/view_seam.hpp"

namespace serrate::kokkos::seam {
namespace {

using namespace detail;

/// A View is a tensor, whose import knows strides, alignment and booleans.
Array import_view(Device device, const Memory& values) {
  struct Tensor {
    Memory memory;
    DLManagedTensor managed{};
  };
  auto* const tensor = new Tensor{values};
  const DType dtype = values.dtype;
  const DLDataTypeCode code = dtype == DType::boolean ? kDLBool
                              : is_floating(dtype)    ? kDLFloat
                              : is_signed(dtype)      ? kDLInt
                                                      : kDLUInt;
  tensor->managed = {
      .dl_tensor = {.data = const_cast<void*>(values.data),
                    .device = {static_cast<DLDeviceType>(code_of(device)), device.index()},
                    .ndim = static_cast<std::int32_t>(values.shape.size()),
                    .dtype = {static_cast<std::uint8_t>(code),
                              static_cast<std::uint8_t>(8 * item_size(dtype)), 1},
                    .shape = tensor->memory.shape.data(),
                    .strides = tensor->memory.strides.data(),
                    .byte_offset = 0},
      .manager_ctx = tensor,
      .deleter = [](DLManagedTensor* self) { delete static_cast<Tensor*>(self->manager_ctx); }};
  return from_dlpack(&tensor->managed);
}

/// `are_unsigned` offsets of 2^63 or more arrive as negative numbers.
void require_ascending(const Column& starts, const Column& stops, const Size& room,
                       bool are_unsigned) {
  const auto shown = [are_unsigned](Index offset) {
    return are_unsigned ? std::to_string(static_cast<std::uint64_t>(offset))
                        : std::to_string(offset);
  };
  const Column starts_late = equal(iota(starts.size()), 0) & differs(starts, 0);
  require(starts_late | (stops < starts) | (stops > room), [=](Probe& at) {
    const Index list = at.position();
    const Index start = at(starts);
    const Index stop = at(stops);
    if (list == 0 && start != 0) {
      return ErrorFacts{.cause = text("the offsets start at ", shown(start), ", and not at 0"),
                        .list = list,
                        .value = start,
                        .hint = "for some of the lists, give all the offsets and slice the array"};
    }
    return ErrorFacts{
        .cause = stop < start && !(are_unsigned && stop < 0)
                     ? text("the offsets fall from ", start, " to ", stop, " at list ", list)
                     : text("list ", list, " runs from ", start, " to ", shown(stop),
                            ", past the end of ", counted(at(room), "item")),
        .list = list,
        .value = stop};
  });
}

}  // namespace

Array from_numbers(Device device, const Memory& values, CallSite where) {
  Operation operation("kokkos::from_view", where, device);
  return operation.finish(operation.bring(import_view(device, values)));
}

Array from_fields(Device device, std::span<const Field> fields, CallSite where) {
  Operation operation("kokkos::from_views", where, device);
  if (fields.empty()) fail(ErrorKind::value, "records from Views need at least one field");
  const Index length = fields[0].values.shape.at(0);
  std::vector<std::string> names;
  std::vector<Operand> arrays;
  for (const auto& [name, values] : fields) {
    if (values.shape.at(0) != length) {
      fail(ErrorKind::value,
           text("the field \"", fields[0].name, "\" has ", counted(length, "item"), ", and \"",
                name, "\" has ", values.shape[0]));
    }
    names.push_back(name);
    arrays.emplace_back(import_view(device, values));
  }
  const Columns columns(std::move(arrays), std::move(names));
  return operation.finish(operation.bring(zip(columns, {.depth_limit = 1})));
}

Array from_lists(Device device, const Memory& offsets, const Array& items, CallSite where) {
  Operation operation("kokkos::from_views", where, items);
  require_device_of_space(items, device);
  const List* outer = as_lists(operation[0]);
  if (outer == nullptr)
    fail(ErrorKind::type, text("the items must be an array, not ", brief_type(operation[0])));
  const Layout all = outer->content;
  const auto no_lists = [&] {
    return operation.finish(as_array(make_list(Segments::uniform(0, 0), take(all, iota(0)))));
  };
  // In Kokkos, a graph without rows may have no offsets at all.
  const Index count = offsets.shape.at(0) - 1;
  if (count < 0) return no_lists();

  const bool are_unsigned = offsets.dtype == DType::uint64;
  Memory as_signed = offsets;
  if (are_unsigned) as_signed.dtype = DType::int64;
  const Layout given = innermost(operation.bring(import_view(device, as_signed)));
  const Column bounds = cast(given.as<Leaf>()->values, DType::int64);
  if (count == 0) {
    require_ascending(bounds, bounds, all.length(), are_unsigned);
    return no_lists();
  }
  require_ascending(slice(bounds, 0, count), slice(bounds, 1, count), all.length(), are_unsigned);
  // Blocks of rows run before the check, and must not be given a wild size.
  const Size total = maximum(minimum(size_from(element(bounds, count)), all.length()), 0);
  return operation.finish(
      as_array(make_list(Segments::from_offsets(bounds, count, total), take(all, iota(total)))));
}

}  // namespace serrate::kokkos::seam
