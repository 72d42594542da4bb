#include "interchange/arrow_import.hpp"

#include <system_error>

#include "interchange/arrow_form.hpp"
#include "interchange/arrow_notes.hpp"
#include "interchange/foreign.hpp"
#include "layout/merge.hpp"
#include "serrate/arrow.hpp"

namespace serrate {
namespace {

using namespace detail;

/// What a producer has handed over.
struct Batches {
  Owned<ArrowSchema> schema;
  std::vector<std::shared_ptr<Owned<ArrowDeviceArray>>> arrays{};

  void add(ArrowDeviceArray* array) {
    arrays.push_back(std::make_shared<Owned<ArrowDeviceArray>>(array));
  }
  void add(ArrowArray* array) {
    ArrowDeviceArray on_cpu{Owned(array).release(), -1, ARROW_DEVICE_CPU, nullptr, {}};
    add(&on_cpu);
  }
};

Device device_of(const ArrowDeviceArray& array) {
  return device_from_code(array.device_type, array.device_id);
}

void wait_for_producer(const ArrowDeviceArray& array, StreamState& stream) {
  if (array.sync_event == nullptr) return;
  abi::Interop* interop = stream.queue()->interop();
  if (interop == nullptr)
    fail(ErrorKind::not_implemented, "serrate cannot wait for an event on host memory");
  interop->wait_for_native(array.sync_event);
}

Array import_batches(Batches batches, const ReadRequest& request, bool shares,
                     const std::string& source, CallSite where) {
  const Device device = batches.arrays.empty() ? Device() : device_of(**batches.arrays[0]);
  const Operation operation("from_arrow", where, device);
  require_sharing(operation.stream());
  if (!batches.schema.is_live()) fail(ErrorKind::value, "the schema has already been released");
  ColumnChoice choice(request.columns);
  const FieldNotes notes = read_notes(*batches.schema, choice, request.decimals);
  const Form empty = arrow_form({batches.schema.get(), nullptr, nullptr}, choice, request.decimals);
  choice.require_all_found(source);
  std::vector<Layout> parts;
  for (const auto& batch : batches.arrays) {
    if (!batch->is_live()) fail(ErrorKind::value, "the array has already been released");
    if (device_of(**batch) != device)
      fail(ErrorKind::value, "the stream's batches are on different devices");
    wait_for_producer(**batch, operation.stream());
    const ArrowNode root(batches.schema.get(), &(*batch)->array, shares ? batch : nullptr);
    parts.push_back(import_form(arrow_form(root, choice, request.decimals), root.length()));
  }
  const Layout items =
      restore(parts.empty() ? import_form(empty, 0) : merge(parts), notes, Nulls::checked);
  // The parts of files are always arrays.
  const bool is_scalar = shares && notes.is_scalar && items.length().is(1);
  return operation.finish(is_scalar ? items : as_array(items));
}

/// Takes everything first, since the producer may itself be calling serrate.
template <class Batch, class Stream>
Batches drain(Stream* source) {
  if (source == nullptr || source->release == nullptr)
    fail(ErrorKind::value, "the stream has already been released");
  Owned<Stream> stream(source);
  const auto check = [&](int code) {
    if (code == 0) return;
    const char* message = stream->get_last_error(stream.get());
    fail(ErrorKind::value,
         text("the Arrow stream failed: ",
              message != nullptr ? message : std::generic_category().message(code)));
  };
  Batches batches{};
  check(stream->get_schema(stream.get(), batches.schema.get()));
  while (true) {
    Owned<Batch> batch;
    check(stream->get_next(stream.get(), batch.get()));
    if (!batch.is_live()) return batches;
    batches.add(batch.get());
  }
}

template <class Batch>
Batches single(ArrowSchema* schema, Batch* array) {
  if (schema == nullptr || array == nullptr) fail(ErrorKind::value, "the schema or array is null");
  Batches batches{Owned(schema)};
  batches.add(array);
  return batches;
}

Array share(Batches batches, const ReadRequest& request, CallSite where) {
  return borrowing(import_batches(std::move(batches), request, true, "the Arrow data", where));
}

}  // namespace

Array detail::copy_arrow_stream(ArrowArrayStream* stream, const ReadRequest& request,
                                const std::string& source, CallSite where) {
  return import_batches(drain<ArrowArray>(stream), request, false, source, where);
}

Array from_arrow(ArrowSchema* schema, ArrowArray* array, const ColumnNames& columns,
                 Decimals decimals, CallSite where) {
  return share(single(schema, array), {columns, decimals}, where);
}

Array from_arrow(ArrowSchema* schema, ArrowArray* array, const ColumnNames& columns,
                 CallSite where) {
  return from_arrow(schema, array, columns, Decimals::exact, where);
}

Array from_arrow(ArrowSchema* schema, ArrowDeviceArray* array, const ColumnNames& columns,
                 Decimals decimals, CallSite where) {
  return share(single(schema, array), {columns, decimals}, where);
}

Array from_arrow(ArrowSchema* schema, ArrowDeviceArray* array, const ColumnNames& columns,
                 CallSite where) {
  return from_arrow(schema, array, columns, Decimals::exact, where);
}

Array from_arrow(ArrowArrayStream* stream, const ColumnNames& columns, Decimals decimals,
                 CallSite where) {
  return share(drain<ArrowArray>(stream), {columns, decimals}, where);
}

Array from_arrow(ArrowArrayStream* stream, const ColumnNames& columns, CallSite where) {
  return from_arrow(stream, columns, Decimals::exact, where);
}

Array from_arrow(ArrowDeviceArrayStream* stream, const ColumnNames& columns, Decimals decimals,
                 CallSite where) {
  return share(drain<ArrowDeviceArray>(stream), {columns, decimals}, where);
}

Array from_arrow(ArrowDeviceArrayStream* stream, const ColumnNames& columns, CallSite where) {
  return from_arrow(stream, columns, Decimals::exact, where);
}

}  // namespace serrate
