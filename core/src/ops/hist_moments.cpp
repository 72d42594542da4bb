#include "ops/hist_moments.hpp"

#include <array>

#include "array/operation.hpp"
#include "graph/primitives.hpp"
#include "graph/reals.hpp"
#include "layout/describe.hpp"

namespace serrate::detail {
namespace {

constexpr std::array members{&Moments::sum, &Moments::sum2, &Moments::mean, &Moments::deviation2};

std::size_t count_fields(Storage storage) {
  return storage == Storage::means ? 4 : storage == Storage::weights ? 2 : 1;
}

std::vector<std::string> first_fields(std::size_t count) {
  constexpr std::array names{"sum", "sum2", "mean", "deviation2"};
  return {names.begin(), names.begin() + count};
}

/// Adds the means to sums that are known. The deviations are taken from the finished means, so that
/// a large mean costs them no digits.
Moments with_means(Moments total, const Column& bins, Index count, const Moments& entries) {
  const auto weighted = [&](const Column& values) {
    return where(equal(entries.sum, real(0)), real(0), entries.sum * values);
  };
  total.mean = where(equal(total.sum, real(0)), real(0),
                     tally(bins, count, weighted(entries.mean)) / total.sum);
  const Column distance = entries.mean - gather(total.mean, maximum(bins, 0));
  const Column squares = weighted(distance * distance);
  total.deviation2 =
      tally(bins, count, entries.deviation2 ? entries.deviation2 + squares : squares);
  return total;
}

}  // namespace

Moments Moments::zeros(Index count, Storage storage) {
  Moments moments;
  for (std::size_t i = 0; i < count_fields(storage); ++i)
    moments.*members.at(i) = fill(real(0), count);
  return moments;
}

Moments Moments::from_records(const Layout& records, Storage storage) {
  const std::size_t count = count_fields(storage);
  const Record* record = records.as<Record>();
  Moments moments;
  for (std::size_t i = 0; i < count; ++i) {
    const bool fits = record != nullptr && record->schema().fields == first_fields(count);
    const Layout field = fits ? record->field(i) : records;
    const Leaf* leaf = field.as<Leaf>();
    if (!fits || leaf == nullptr || leaf->values.dtype() != DType::float64)
      fail(ErrorKind::value, text("the histogram's storage cannot hold ", brief_type(records)));
    moments.*members.at(i) = leaf->values;
  }
  return moments;
}

Layout Moments::to_records() const {
  std::vector<Layout> fields;
  for (const auto member : members) {
    if (this->*member) fields.push_back(make_leaf(this->*member));
  }
  Schema schema{first_fields(fields.size())};
  return make_record(std::move(schema), std::move(fields), sum.size());
}

Moments tally_entries(const Column& bins, Index count, Storage storage, const Column& weights,
                      const Column& samples) {
  Moments total{as_real(tally(bins, count, weights))};
  if (storage == Storage::counts) return total;
  total.sum2 = weights ? tally(bins, count, weights * weights) : total.sum;
  if (storage == Storage::weights) return total;
  return with_means(total, bins, count, {.sum = weights ? weights : real(1), .mean = samples});
}

Moments pool(const Column& bins, Index count, const Moments& entries) {
  Moments total{tally(bins, count, entries.sum)};
  if (entries.sum2) total.sum2 = tally(bins, count, entries.sum2);
  return entries.mean ? with_means(total, bins, count, entries) : total;
}

Moments concatenate(std::span<const Moments> parts) {
  Moments all;
  for (const auto member : members) {
    std::vector<Column> columns;
    for (const Moments& part : parts) columns.push_back(part.*member);
    if (columns[0]) all.*member = concatenate(std::span<const Column>(columns));
  }
  return all;
}

}  // namespace serrate::detail
