// The handle behind serrate.Array, its slices, and numbers.
#include "binding.hpp"
#include "serrate/error.hpp"
#include "serrate/slice.hpp"
#include "serrate/unions.hpp"

namespace serrate::python {
namespace {

/// A bound of a range. One beyond 64 bits is as good as the largest that fits.
std::optional<Index> to_bound(nb::handle bound) {
  if (bound.is_none()) return std::nullopt;
  const Py_ssize_t value = PyNumber_AsSsize_t(bound.ptr(), nullptr);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

SliceItem to_slice_item(nb::handle item) {
  if (nb::isinstance<nb::str>(item)) return nb::cast<std::string>(item);
  if (nb::isinstance<Array>(item)) return nb::cast<Array>(item);
  if (nb::isinstance<nb::slice>(item)) {
    const auto* range = reinterpret_cast<const PySliceObject*>(item.ptr());
    return Range{to_bound(range->start), to_bound(range->stop), to_bound(range->step).value_or(1)};
  }
  if (item.is_none()) return new_axis;
  if (item.is(Py_Ellipsis)) return ellipsis;
  if (nb::isinstance<nb::list>(item)) return Fields(nb::cast<std::vector<std::string>>(item));
  return to_bound(item).value_or(0);
}

nb::object to_python(const Type& type) {
  nb::list contents;
  for (const Type& content : type.contents) contents.append(to_python(content));
  return nb::make_tuple(kind_name(type), to_string(type), type.size, contents, type.fields,
                        type.is_tuple, element_name(type), type.encoding.zone);
}

}  // namespace

const char* kind_name(const Type& type) {
  constexpr std::array kinds{"unknown", "number", "string", "bytes",  "list",
                             "regular", "option", "record", "number", "union"};
  return kinds.at(static_cast<std::size_t>(type.kind));
}

std::string element_name(const Type& type) {
  if (type.kind == Type::Kind::encoded) return to_string(type.encoding);
  return std::string(type.kind == Type::Kind::number ? to_string(type.dtype) : "");
}

Scalar to_scalar(nb::handle number) {
  if (PyFloat_Check(number.ptr())) return PyFloat_AS_DOUBLE(number.ptr());
  if (PyBool_Check(number.ptr())) return number.is(Py_True);
  if (nb::isinstance<Scalar>(number)) return nb::cast<Scalar>(number);
  if (!PyLong_Check(number.ptr())) {
    raise({.kind = ErrorKind::type,
           .cause = "a plain number is needed",
           .hint = "get() reads a lazy value",
           .called_at = here()});
  }
  if (std::int64_t value = 0; nb::try_cast(number, value)) return value;
  if (std::uint64_t value = 0; nb::try_cast(number, value)) return value;
  raise({.kind = ErrorKind::overflow,
         .cause = "an integer does not fit in 64 bits",
         .hint = "write it as a float",
         .called_at = here()});
}

Operand to_operand(nb::handle operand) {
  return nb::isinstance<Array>(operand) ? Operand(nb::cast<const Array&>(operand))
                                        : Operand(to_scalar(operand));
}

std::vector<Operand> to_operands(nb::handle operands) {
  std::vector<Operand> all;
  all.reserve(2);
  for (const nb::handle operand : operands) all.push_back(to_operand(operand));
  return all;
}

void bind_array(nb::module_& module) {
  nb::class_<Scalar>(module, "Scalar")
      .def("__init__", [](Scalar* self, std::string_view dtype, nb::handle number) {
        with_type(parse_dtype(dtype), [&]<class T>(T) {
          new (self) Scalar(Scalar::exactly(to_scalar(number).as<T>()));
        });
      });

  nb::class_<Array>(module, "Handle")
      .def("ndim", &Array::ndim)
      .def("shared_ndim", &shared_ndim)
      .def("fields", &Array::fields)
      .def("kind",
           [](const Array& self) {
             if (self.ndim() > 0) return 0;
             return is_union_item(self) ? 1 : !self.fields().empty() ? 2 : 3;
           })
      .def("decided", [](const Array& self) { return read_alternative(self, here()); })
      .def("device", [](const Array& self) { return to_string(self.device()); })
      .def("size", [](const Array& self) { return self.size(here()); })
      .def("type", [](const Array& self) { return to_python(self.type()); })
      .def("read_type", [](const Array& self) { return to_python(read_type(self, here())); })
      .def("slice",
           [](const Array& self, nb::handle items) {
             std::vector<SliceItem> converted;
             for (const nb::handle item : items) converted.push_back(to_slice_item(item));
             return self[Slice(std::move(converted), here())];
           })
      .def("to_backend", [](const Array& self,
                            std::string_view device) { return to_backend(self, device, here()); })
      .def("to_backend_async", [](const Array& self, std::string_view device) {
        return to_backend_async(self, device, here());
      });
  module.def("to_host", [](const std::vector<Array>& arrays) { return to_host(arrays, here()); });
}

}  // namespace serrate::python
