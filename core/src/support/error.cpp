#include "serrate/error.hpp"

#include <utility>

#include "support/text.hpp"

namespace serrate {
namespace {

using detail::describe;
using detail::text;

std::string message(const ErrorFacts& facts) {
  std::string result = facts.cause;
  if (!facts.operation.empty()) {
    result += text("\n  in ", facts.operation);
    if (!facts.arguments.empty()) result += text(" of ", facts.arguments);
    if (!facts.device.empty()) result += text(" on ", facts.device);
  }
  if (facts.row) {
    result += text("\n  in row ", *facts.row, " of ", facts.file);
  } else if (const auto& rows = facts.chunk_rows) {
    result += text("\n  in rows ", rows->first, " to ", rows->second - 1, " of ", facts.file);
  }
  if (facts.rank) result += text("\n  on rank ", *facts.rank);
  if (facts.called_at.file != nullptr)
    result += text("\n  called at   ", describe(facts.called_at));
  if (!facts.reported_by.empty()) {
    result += text("\n  reported by ", facts.reported_by);
    if (facts.reported_at.file != nullptr) result += text(" at ", describe(facts.reported_at));
  }
  if (!facts.hint.empty()) result += text("\n  hint: ", facts.hint);
  return result;
}

}  // namespace

Error::Error(ErrorFacts facts)
    : std::runtime_error(message(facts)),
      facts_(std::make_shared<const ErrorFacts>(std::move(facts))) {}

void raise(ErrorFacts facts) {
  switch (facts.kind) {
    case ErrorKind::index: throw IndexError(std::move(facts));
    case ErrorKind::type: throw TypeError(std::move(facts));
    case ErrorKind::axis: throw AxisError(std::move(facts));
    case ErrorKind::field: throw FieldNotFoundError(std::move(facts));
    case ErrorKind::overflow: throw OverflowError(std::move(facts));
    case ErrorKind::memory: throw MemoryError(std::move(facts));
    case ErrorKind::device: throw DeviceError(std::move(facts));
    case ErrorKind::file: throw FileError(std::move(facts));
    case ErrorKind::missing_file: throw FileNotFoundError(std::move(facts));
    case ErrorKind::not_implemented: throw NotImplementedError(std::move(facts));
    case ErrorKind::value: break;
  }
  throw ValueError(std::move(facts));
}

}  // namespace serrate
