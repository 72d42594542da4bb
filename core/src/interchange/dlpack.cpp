#include "serrate/dlpack.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <cstring>

#include "interchange/foreign.hpp"
#include "layout/describe.hpp"
#include "layout/elements.hpp"
#include "layout/take.hpp"
#include "serrate/shape.hpp"
#include "support/access.hpp"

namespace serrate {
namespace {

using namespace detail;

DLDataType to_dl_type(const ElementType& type) {
  if (const Encoding* encoding = std::get_if<Encoding>(&type)) {
    if (encoding->kind == Encoding::Kind::float16) return {kDLFloat, 16, 1};
    if (encoding->is_complex())
      return {kDLComplex, static_cast<std::uint8_t>(16 * item_size(encoding->stored())), 1};
    fail(ErrorKind::type, text("a tensor cannot hold ", to_string(*encoding)),
         "values_astype gives plain numbers");
  }
  const DType dtype = std::get<DType>(type);
  const DLDataTypeCode code = with_type(dtype, []<Number T>(T) {
    if (std::is_same_v<T, bool>) return kDLBool;
    return std::is_floating_point_v<T> ? kDLFloat : std::is_signed_v<T> ? kDLInt : kDLUInt;
  });
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * item_size(dtype)), 1};
}

ElementType from_dl_type(DLDataType type) {
  using enum Encoding::Kind;
  std::vector<ElementType> candidates(all_dtypes.begin(), all_dtypes.end());
  for (const Encoding::Kind kind : {float16, complex64, complex128})
    candidates.emplace_back(Encoding{kind});
  for (const ElementType& candidate : candidates) {
    const DLDataType known = to_dl_type(candidate);
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) return candidate;
  }
  const std::string name = type.code == kDLFloat     ? "float"
                           : type.code == kDLBfloat  ? "bfloat"
                           : type.code == kDLComplex ? "complex"
                                                     : text("with code ", type.code, " and bits ");
  fail(ErrorKind::not_implemented, text("serrate does not support the type ", name, type.bits,
                                        type.lanes == 1 ? "" : text(" x ", type.lanes)));
}

/// Where a tensor's numbers lie, in items from its first.
struct Extent {
  Index count = 1;
  Index lowest = 0;
  Index highest = 0;
  bool is_packed = true;
};

Extent extent_of(const DLTensor& tensor) {
  constexpr Index most = Index{1} << 56;
  constexpr int most_dimensions = 64;
  if (tensor.ndim < 0 || tensor.ndim > most_dimensions || (tensor.ndim > 0 && !tensor.shape))
    fail(ErrorKind::value, text("a tensor cannot have ", tensor.ndim, " dimensions"));
  Extent extent;
  Index room = 1;
  for (int axis = tensor.ndim; axis-- > 0;) {
    const Index size = tensor.shape[axis];
    if (size < 0) fail(ErrorKind::value, text("a dimension cannot have the size ", size));
    const Index stride = tensor.strides != nullptr ? tensor.strides[axis] : extent.count;
    Index reach = 0;
    if (__builtin_mul_overflow(room, std::max<Index>(size, 1), &room) || room > most ||
        __builtin_mul_overflow(std::max<Index>(size - 1, 0), stride, &reach) || reach > most ||
        reach < -most) {
      fail(ErrorKind::value, "the tensor's shape or strides exceed any memory");
    }
    extent.is_packed = extent.is_packed && (size <= 1 || stride == extent.count);
    (reach < 0 ? extent.lowest : extent.highest) += reach;
    extent.count *= size;
  }
  return extent;
}

/// `count` consecutive numbers.
Layout numbers_at(const std::byte* data, const ElementType& type, Index count,
                  const std::shared_ptr<const void>& owner) {
  const Encoding* encoding = std::get_if<Encoding>(&type);
  if (encoding == nullptr)
    return make_leaf(foreign_column(data, std::get<DType>(type), count, owner));
  const Index parts = encoding->is_complex() ? 2 : 1;
  const Layout stored = make_leaf(foreign_column(data, encoding->stored(), parts * count, owner));
  return from_storage(*encoding, parts > 1 ? make_regular(count, parts, stored) : stored);
}

/// A tensor that is not packed in row-major order is read through an index, which fuses.
Layout numbers_of(const DLTensor& tensor, const std::shared_ptr<const void>& owner) {
  const ElementType type = from_dl_type(tensor.dtype);
  const Extent extent = extent_of(tensor);
  if (extent.count == 0) return numbers_at(nullptr, type, 0, owner);
  if (tensor.data == nullptr) fail(ErrorKind::value, "the tensor has no data");
  const auto* first = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset;
  Layout memory = numbers_at(first + extent.lowest * (tensor.dtype.bits / 8), type,
                             extent.highest - extent.lowest + 1, owner);
  if (extent.is_packed) return memory;
  Column index = -extent.lowest;
  Column rest = iota(extent.count);
  for (int axis = tensor.ndim; axis-- > 0;) {
    const Column outer = floor_divide(rest, tensor.shape[axis]);
    index = index + (rest - outer * tensor.shape[axis]) * tensor.strides[axis];
    rest = outer;
  }
  return take(memory, fill(index, extent.count));
}

Array import_tensor(const DLTensor& tensor, const std::shared_ptr<const void>& owner,
                    CallSite where) {
  std::int32_t type = 0;  // It need not be one of the enumeration's values.
  std::memcpy(&type, &tensor.device.device_type, sizeof type);
  const Operation operation("from_dlpack", where, device_from_code(type, tensor.device.device_id));
  require_sharing(operation.stream());
  Layout layout = numbers_of(tensor, owner);
  std::vector<Index> counts{1};
  for (int axis = 0; axis < tensor.ndim; ++axis)
    counts.push_back(counts.back() * tensor.shape[axis]);
  for (int axis = tensor.ndim; axis-- > 0;)
    layout = make_regular(counts[axis], tensor.shape[axis], layout);
  return borrowing(operation.finish(layout));
}

template <class Managed>
std::shared_ptr<const void> take_over(Managed* tensor) {
  if (tensor == nullptr) fail(ErrorKind::value, "the tensor is null");
  return std::shared_ptr<Managed>(tensor, [](Managed* ended) {
    if (ended->deleter != nullptr) ended->deleter(ended);
  });
}

struct LentTensor {
  DLManagedTensorVersioned managed{};
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
  std::shared_ptr<const std::vector<Buffer>> memory;
};

/// The numbers under regular dimensions, none of which may be missing.
Column require_present(const Layout& layout) {
  const auto [content, valid] = unwrap(layout);
  if (valid) {
    require(opposite(valid), [](Probe& at) {
      return ErrorFacts{
          .cause = text("a tensor cannot hold the missing value at position ", at.position()),
          .hint = "use fill_none or drop_none first"};
    });
  }
  if (const Encoded* encoded = content.as<Encoded>()) return require_present(storage_of(*encoded));
  const Layout* inner = wrapped_by(content);
  return inner != nullptr ? require_present(*inner) : content.as<Leaf>()->values;
}

}  // namespace

Array from_dlpack(DLManagedTensorVersioned* tensor, CallSite where) {
  const std::shared_ptr<const void> owner = take_over(tensor);
  if (tensor->version.major != DLPACK_MAJOR_VERSION) {
    fail(ErrorKind::not_implemented,
         text("serrate does not support DLPack version ", tensor->version.major));
  }
  return import_tensor(tensor->dl_tensor, owner, where);
}

Array from_dlpack(DLManagedTensor* tensor, CallSite where) {
  const std::shared_ptr<const void> owner = take_over(tensor);
  return import_tensor(tensor->dl_tensor, owner, where);
}

DLManagedTensorVersioned* to_dlpack(const Array& array, CallSite where) {
  const Operation call("to_dlpack", where, array);
  const Layout items = innermost(call[0]);
  if (!is_element(items))
    fail(ErrorKind::type, text("only numbers make a tensor, not ", to_string(array.type())));
  const DLDataType dtype = to_dl_type(element_type(items));
  const Operation operation("to_dlpack", where,
                            array.ndim() > 1 ? to_regular(array, std::nullopt) : array);
  const Column numbers = require_present(operation[0]);
  auto lent = std::make_unique<LentTensor>();
  lent->memory = lend(operation, {&numbers, 1}, "to_dlpack", where);
  const Type type = read_type(operation.finish(operation[0]), where);
  for (const Type* level = &type; !level->contents.empty(); level = level->contents.data()) {
    if (level->size) lent->shape.push_back(*level->size);
  }
  lent->strides.assign(lent->shape.size(), 1);
  for (std::size_t axis = lent->shape.size(); axis-- > 1;)
    lent->strides[axis - 1] = lent->strides[axis] * std::max<Index>(lent->shape[axis], 1);
  const Device device = array.device();
  lent->managed = {
      .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      .manager_ctx = lent.get(),
      .deleter =
          [](DLManagedTensorVersioned* self) {
            delete static_cast<LentTensor*>(self->manager_ctx);
          },
      .flags = DLPACK_FLAG_BITMASK_READ_ONLY,
      .dl_tensor = {.data = lent->memory->front().data(),
                    .device = {static_cast<DLDeviceType>(code_of(device)), device.index()},
                    .ndim = static_cast<std::int32_t>(lent->shape.size()),
                    .dtype = dtype,
                    .shape = lent->shape.data(),
                    .strides = lent->strides.data(),
                    .byte_offset = 0}};
  return &lent.release()->managed;
}

std::pair<std::int32_t, std::int32_t> to_dlpack_device(Device device) {
  return {code_of(device), device.index()};
}

Device from_dlpack_device(std::int32_t type, std::int32_t id) { return device_from_code(type, id); }

std::uintptr_t native_handle(const Stream& stream) {
  require_sharing(*Access::state(stream));
  const abi::Interop* interop = Access::state(stream)->queue()->interop();
  return interop != nullptr ? interop->native_stream() : 0;
}

}  // namespace serrate
