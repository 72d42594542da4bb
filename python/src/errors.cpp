#include <array>
#include <set>
#include <stdexcept>
#include <utility>

#include "binding.hpp"
#include "serrate/error.hpp"

namespace serrate::python {
namespace {

class PythonFailure : public std::runtime_error {
 public:
  explicit PythonFailure(const nb::python_error& error)
      : std::runtime_error(error.what()), exception(share(error.value())) {}

  std::shared_ptr<PyObject> exception;
};

/// A message may quote a file's name or contents, which need not be UTF-8.
nb::object lenient(std::string_view text) {
  const char* first = text.data();
  return nb::steal(PyUnicode_DecodeUTF8(first, std::ssize(text), "replace"));
}

nb::object place(CallSite site) {
  return site.file != nullptr ? nb::object(nb::make_tuple(lenient(site.file), site.line))
                              : nb::none();
}

/// In the order of `ErrorKind`.
constexpr std::array classes{"ValueError",        "IndexError",         "TypeError",
                             "AxisError",         "FieldNotFoundError", "OverflowError",
                             "MemoryError",       "DeviceError",        "FileError",
                             "FileNotFoundError", "NotImplementedError"};

nb::object to_python(const Error& error) {
  const ErrorFacts& facts = error.facts();
  const char* name = facts.kind == ErrorKind::index && facts.operation == "lookup"
                         ? "OutsideBinsError"
                         : classes.at(static_cast<std::size_t>(facts.kind));
  const nb::object type = nb::module_::import_("serrate.errors").attr(name);
  nb::object exception = type(lenient(error.what()));
  exception.attr("cause") = lenient(facts.cause);
  exception.attr("list") = nb::cast(facts.list);
  exception.attr("value") = nb::cast(facts.value);
  exception.attr("hint") = lenient(facts.hint);
  exception.attr("operation") = lenient(facts.operation);
  exception.attr("arguments") = lenient(facts.arguments);
  exception.attr("device") = lenient(facts.device);
  exception.attr("called_at") = place(facts.called_at);
  exception.attr("reported_by") = lenient(facts.reported_by);
  exception.attr("reported_at") = place(facts.reported_at);
  exception.attr("file") = lenient(facts.file);
  exception.attr("chunk_rows") = nb::cast(facts.chunk_rows);
  exception.attr("row") = nb::cast(facts.row);
  exception.attr("rank") = nb::cast(facts.rank);
  return exception;
}

/// A call site's file must last as long as the program. Guarded by the GIL.
CallSite to_site(nb::handle place) {
  static auto* const names = new std::set<std::string>;
  const auto site = nb::cast<std::optional<std::pair<std::string, int>>>(place);
  return site ? CallSite(names->insert(site->first).first->c_str(), site->second) : CallSite();
}

void set_error(nb::handle exception) { PyErr_SetObject(exception.type().ptr(), exception.ptr()); }

thread_local InterruptKeeper* innermost_keeper = nullptr;

}  // namespace

InterruptKeeper::InterruptKeeper() : outer_(std::exchange(innermost_keeper, this)) {}

InterruptKeeper::~InterruptKeeper() { innermost_keeper = outer_; }

void InterruptKeeper::offer(const nb::python_error& error) {
  if (innermost_keeper == nullptr || error.matches(PyExc_Exception)) return;
  innermost_keeper->interrupt = nb::borrow(error.value());
}

std::shared_ptr<PyObject> share(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* held) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            Py_DECREF(held);
          }};
}

ErrorFacts facts_of(const nb::python_error& error) {
  const nb::handle exception = error.value();
  const nb::module_ errors = nb::module_::import_("serrate.errors");
  ErrorFacts facts{.cause = error.what()};
  if (!nb::isinstance(exception, errors.attr("Error"))) return facts;
  // A class comes after its base.
  for (std::size_t kind = 0; kind < classes.size(); ++kind) {
    if (nb::isinstance(exception, errors.attr(classes.at(kind))))
      facts.kind = static_cast<ErrorKind>(kind);
  }
  const auto read = [&]<class T>(const char* name, T& field) {
    field = nb::cast<T>(exception.attr(name));
  };
  read("cause", facts.cause);
  read("list", facts.list);
  read("value", facts.value);
  read("hint", facts.hint);
  read("operation", facts.operation);
  read("arguments", facts.arguments);
  read("device", facts.device);
  read("reported_by", facts.reported_by);
  read("file", facts.file);
  read("chunk_rows", facts.chunk_rows);
  read("row", facts.row);
  facts.called_at = to_site(exception.attr("called_at"));
  facts.reported_at = to_site(exception.attr("reported_at"));
  return facts;
}

void call_from_any_thread(const std::function<void()>& call) {
  const nb::gil_scoped_acquire gil;
  try {
    call();
  } catch (const nb::python_error& error) {
    throw PythonFailure(error);
  }
}

void bind_errors(nb::module_& /*module*/) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      set_error(to_python(error));
    } catch (const PythonFailure& failure) {
      set_error(failure.exception.get());
    }
  });
}

}  // namespace serrate::python
