// Devices, streams, results and statistics.
#include <atomic>
#include <csignal>
#include <thread>

#include "binding.hpp"

namespace serrate::python {
namespace {

using namespace nb::literals;

/// The thread that runs Python's exit handlers.
std::atomic<std::thread::id> exiting_thread;
/// The threads that may have missed the exit and be waiting for the GIL.
std::atomic<int> taking_gil = 0;

void take_gil(void* state) {
  if (state == nullptr) return;
  // Python would end a daemon thread here by unwinding it, which C++ destructors do not survive.
  ++taking_gil;
  if (exiting_thread != std::thread::id() && exiting_thread != std::this_thread::get_id()) {
    --taking_gil;
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
  PyEval_RestoreThread(static_cast<PyThreadState*>(state));
  --taking_gil;
}

void* release_gil() {
  return Py_IsInitialized() != 0 && PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr;
}

void check_signals(void* state) {
  if (state == nullptr) return;
  take_gil(state);
  std::exception_ptr interrupt;
  if (PyErr_CheckSignals() != 0) {
    const nb::python_error error;
    InterruptKeeper::offer(error);
    interrupt = std::make_exception_ptr(error);
  }
  PyEval_SaveThread();
  if (interrupt) std::rethrow_exception(interrupt);
}

/// Finishes the started work. No handler of Python's can run meanwhile, so Ctrl-C ends the process,
/// as it does later in Python's own exit.
void shut_down_unless_interrupted() {
  for (const char* name : {"stdout", "stderr"}) {
    if (PyObject* stream = PySys_GetObject(name))
      Py_XDECREF(PyObject_CallMethod(stream, "flush", nullptr));
    PyErr_Clear();
  }
  const PyOS_sighandler_t handler = PyOS_getsig(SIGINT);
  if (handler != SIG_IGN) PyOS_setsig(SIGINT, SIG_DFL);
  shut_down();
  PyOS_setsig(SIGINT, handler);
}

void bind_devices(nb::module_& module) {
  module.def("version", &version);
  module.def("device_name", [](std::string_view name) { return to_string(Device(name)); });
  module.def("device_report", [] {
    nb::list report;
    for (const DeviceStatus& status : device_report()) {
      report.append(nb::make_tuple(to_string(status.device), status.description, status.memory,
                                   status.problem));
    }
    return report;
  });
  module.def(
      "set_memory_limit",
      [](std::string_view device, std::optional<std::size_t> bytes) {
        set_memory_limit(device, bytes);
      },
      "device"_a, "bytes"_a.none());
  module.def(
      "trim_memory", [](std::string_view device) { trim_memory(device); },
      nb::call_guard<nb::gil_scoped_release>());
  module.def("reset_stats", &reset_stats);
  module.def("stats", [] {
    const Stats counts = stats();
    nb::dict result;
    result["launches"] = counts.launches;
    result["caller_waits"] = counts.caller_waits;
    result["size_readbacks"] = counts.size_readbacks;
    result["device_allocations"] = counts.device_allocations;
    result["host_copies"] = counts.host_copies;
    result["peak_bytes"] = counts.peak_bytes;
    result["bytes_in_use"] = counts.bytes_in_use;
    return result;
  });
}

void bind_streams(nb::module_& module) {
  nb::class_<Stream>(module, "Stream")
      .def("__init__",
           [](Stream* self, std::string_view device) { new (self) Stream(Device(device)); })
      .def("device", [](const Stream& self) { return to_string(self.device()); })
      .def("synchronize", [](const Stream& self) { self.synchronize(here()); })
      .def("wait_policy", [](const Stream& self) { return to_string(self.wait_policy()); })
      .def("set_wait_policy",
           [](const Stream& self, std::string_view name) {
             self.set_wait_policy(parse_wait_policy(name));
           })
      .def("is_same", [](const Stream& self, const Stream& other) { return self == other; });
  nb::class_<StreamScope>(module, "StreamScope").def(nb::init<Stream>());
  nb::class_<StreamGate>(module, "StreamGate")
      .def(nb::init<Stream>())
      .def("open", &StreamGate::open);
  module.def("current_stream", [](std::string_view device) { return current_stream(device); });
  module.def("synchronize", [] { synchronize(here()); });
  module.def("set_wait_policy", [](std::string_view name) { set_wait_policy(name); });
  module.def("shut_down", [] {
    shut_down_unless_interrupted();
    exiting_thread = std::this_thread::get_id();
    // The wait is bounded, since a fork inherits the count without the threads.
    const nb::gil_scoped_release released;
    for (int waits = 0; taking_gil > 0 && waits < 2000; ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

void bind_results(nb::module_& module) {
  nb::class_<AsyncResult>(module, "AsyncResult")
      .def("is_ready", &AsyncResult::is_ready)
      .def("wait", [](const AsyncResult& self) { self.wait(here()); })
      .def("wait_for",
           [](const AsyncResult& self, double seconds) {
             return self.wait_for(std::chrono::duration<double>(seconds), here());
           })
      .def("then",
           [](const AsyncResult& self, const nb::callable& function) {
             return self.then([held = share(function)] {
               call_from_any_thread([&] { nb::handle(held.get())(); });
             });
           })
      .def("always", [](const AsyncResult& self, const nb::callable& function) {
        return self.then([held = share(function)](const AsyncResult&) {
          call_from_any_thread([&] { nb::handle(held.get())(); });
        });
      });
  module.def("when_all", [](const std::vector<AsyncResult>& results) { return when_all(results); });
  module.def("evaluate",
             [](const std::vector<Array>& arrays) { return evaluate(std::span(arrays)); });
  module.def("is_ready", &is_ready);
}

}  // namespace

void bind_runtime(nb::module_& module) {
  set_wait_hooks({&release_gil, &check_signals, &take_gil});
  bind_devices(module);
  bind_streams(module);
  bind_results(module);
}

}  // namespace serrate::python
