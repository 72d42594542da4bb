#include "datasets/totals.hpp"

#include <array>
#include <utility>

#include "array/operation.hpp"
#include "datasets/chunk_feed.hpp"
#include "layout/describe.hpp"
#include "serrate/compare.hpp"
#include "serrate/elementwise.hpp"
#include "serrate/reduce.hpp"
#include "serrate/slice.hpp"
#include "serrate/structure.hpp"

namespace serrate {
namespace detail {
namespace {

std::vector<Index> shape_of(const Partial& result) {
  const Type whole = result.value.type();
  std::vector<Index> shape;
  for (const Type* type = &whole; type->kind != Type::Kind::number; type = type->contents.data()) {
    if (type->kind == Type::Kind::regular && type->size) {
      shape.push_back(*type->size);
    } else if (type->kind != Type::Kind::option) {
      fail(ErrorKind::type,
           text("a result must be numbers of a fixed shape, not ", to_string(whole)),
           "reduce it, or fill a histogram");
    } else if (result.how == Combine::sum) {
      fail(ErrorKind::type, text("a result of type ", to_string(whole), " cannot be summed"),
           "combine a minimum or maximum by min or max, and fill other missing values");
    }
  }
  return shape;
}

Array widened(const Array& value, CallSite where) {
  const Operation operation("accumulate", where, value);
  const DType dtype = innermost(operation[0]).as<Leaf>()->values.dtype();
  return values_astype(value, is_floating(dtype)   ? DType::float64
                              : is_unsigned(dtype) ? DType::uint64
                                                   : DType::int64);
}

Array the_same(const Array& total, const Array& next, CallSite where) {
  const Operation operation("accumulate", where, std::array{total, Array(all(next == total))});
  require(opposite(operation[1].as<Leaf>()->values), [](Probe&) {
    return ErrorFacts{.cause = "a result that must be the same for all the data differs",
                      .hint = "give a histogram its range or its edges"};
  });
  return operation.finish(operation[0]);
}

Array combined(const Array& total, const Partial& next, CallSite where) {
  if (next.how == Combine::sum) return total + next.value;
  if (next.how == Combine::same) return the_same(total, next.value, where);
  const Array both = concatenate({total[new_axis], next.value[new_axis]});
  return next.how == Combine::min ? min(both, 0) : max(both, 0);
}

}  // namespace

void Totals::add(const std::vector<Partial>& results) {
  const Operation operation("accumulate", where_, Device());
  const bool is_first = !std::exchange(is_started_, true);
  if (!is_first && results.size() != partials_.size()) {
    fail(ErrorKind::value, text("there are ", counted(std::ssize(results), "result"),
                                ", and before there were ", partials_.size()));
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    Partial next = results[i];
    std::vector<Index> shape = shape_of(next);
    if (next.how == Combine::sum) next.value = widened(next.value, where_);
    if (is_first) {
      partials_.push_back(std::move(next));
      shapes_.push_back(std::move(shape));
    } else if (shape == shapes_[i] && next.how == partials_[i].how) {
      partials_[i].value = combined(partials_[i].value, next, where_);
    } else {
      fail(ErrorKind::value, text("result ", i, " is ", to_string(next.value.type()),
                                  ", which cannot be combined with the earlier ",
                                  to_string(partials_[i].value.type())));
    }
  }
}

std::vector<Array> values_of(const std::vector<Partial>& partials) {
  std::vector<Array> values;
  for (const Partial& partial : partials) values.push_back(partial.value);
  return values;
}

std::vector<Partial> run_analysis(const Analysis& analysis, ChunkFeed& feed) {
  const CallSite where = feed.data().where;
  Totals totals(where);
  // The feed has already waited for the older of these, so looking for its error costs nothing.
  AsyncResult older;
  AsyncResult newer;
  bool has_chunks = false;
  while (const std::optional<Chunk> chunk = feed.next()) {
    older.wait(where);
    totals.add(analysis(chunk->data));
    older = std::exchange(newer, evaluate(values_of(totals.partials())));
    has_chunks = true;
  }
  if (!has_chunks) totals.add(analysis(feed.empty()));
  evaluate(values_of(totals.partials())).wait(where);
  return totals.partials();
}

}  // namespace detail

std::vector<Array> accumulate(const Analysis& analysis, const Files& files,
                              const ChunkOptions& options, CallSite where) {
  detail::ChunkFeed feed(files, options, where);
  return detail::values_of(detail::run_analysis(analysis, feed));
}

}  // namespace serrate
