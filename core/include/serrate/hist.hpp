// A histogram that stays on its device from fill to fill.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "serrate/array.hpp"
#include "serrate/scalar.hpp"

namespace serrate {

namespace detail {
class HistState;
}

/// One axis of a `Hist`, with the rules of Boost.Histogram. A bin holds its lower edge. NaN is
/// above the bins, and so is the last edge unless there is no overflow bin.
struct HistAxis {
  enum class Kind : std::uint8_t { regular, variable, integer, boolean, integers, strings };

  Kind kind = Kind::regular;
  /// The bins of a regular or integer axis.
  Index count = 0;
  /// The two ends of a regular or integer axis, or all the edges of a variable one.
  std::vector<double> edges{};
  std::vector<Index> integers{};
  std::vector<std::string> strings{};
  bool underflow = true;
  /// For categories, the bin of all other values.
  bool overflow = true;
  /// Whether another value becomes a new category.
  bool grows = false;

  static HistAxis regular(Index bins, double low, double high);
  static HistAxis variable(std::vector<double> edges);
  /// A bin for each integer from `start` up to `stop`.
  static HistAxis integer(std::int32_t start, std::int32_t stop);
  static HistAxis boolean();
  static HistAxis integer_categories(std::vector<Index> categories, bool grows = false);
  static HistAxis string_categories(std::vector<std::string> categories, bool grows = false);

  /// The bins, without and with those for underflow and overflow.
  [[nodiscard]] Index size() const;
  [[nodiscard]] Index extent() const { return size() + Index{underflow} + Index{overflow}; }

  bool operator==(const HistAxis&) const = default;
};

/// What a bin holds, in float64.
enum class Storage : std::uint8_t {
  counts,   ///< `sum`, of the weights.
  weights,  ///< Also `sum2`, of their squares.
  means,    ///< Also the samples' `mean`, and `deviation2`, the weighted sum of squares around it.
};

/// The values for one axis: an array, or one number or string for all entries.
struct Coordinate {
  std::variant<Operand, std::string> value;

  template <std::convertible_to<Operand> Numbers>
  Coordinate(const Numbers& numbers) : value(Operand(numbers)) {}
  Coordinate(std::string category) : value(std::move(category)) {}
  Coordinate(const char* category) : value(std::string(category)) {}
};

struct FillOptions {
  std::optional<Operand> weight{};
  /// For `Storage::means`.
  std::optional<Operand> sample{};
};

/// A histogram of several axes on one device. It is a value: a copy is cheap, and is filled apart
/// from its original. One thread at a time may use an object.
///
///     Hist h({HistAxis::regular(50, 0, 200), HistAxis::string_categories({}, true)},
///            Storage::weights, "cuda");
///     h.fill({jets["pt"], "nominal"}, {.weight = events["weight"]});
///     const Array heights = h.values();
///
/// Fills wait on the host until a histogram of the process is read or they hold too much memory.
/// They are then computed together, and share their passes over the data.
class Hist {
 public:
  /// @throws ValueError for an axis that has no bins, does not ascend or repeats a category.
  explicit Hist(std::vector<HistAxis> axes, Storage storage = Storage::counts, Device device = {},
                CallSite where = Here::current());
  /// Starts from `contents`, in the form that the member of that name gives, and on its device.
  Hist(std::vector<HistAxis> axes, Storage storage, const Array& contents, bool is_weighted,
       CallSite where = Here::current());
  Hist(const Hist& other);
  Hist& operator=(const Hist& other);
  ~Hist() = default;

  /// Counts an entry for each number, at any depth. All the arguments are broadcast, and an entry
  /// with a missing value is left out. Does not wait.
  ///
  /// The categories that an array adds are known only once it is computed. Such a fill is finished
  /// by the next call of another member, or after 16 more fills, which then waits for the array.
  /// @throws TypeError if the values do not suit their axes.
  Hist& fill(std::vector<Coordinate> values, FillOptions options = {},
             CallSite where = Here::current());

  /// Adds a histogram of the same axes and device. Growing axes are merged.
  /// @throws ValueError if they differ otherwise.
  Hist& add(const Hist& other, CallSite where = Here::current());
  Hist& operator+=(const Hist& other) { return add(other, {}); }
  friend Hist operator+(Hist sum, const Hist& other) { return sum += other; }

  [[nodiscard]] const std::vector<HistAxis>& axes() const;
  [[nodiscard]] Storage storage() const;
  [[nodiscard]] Device device() const;
  /// Whether any fill has had weights.
  [[nodiscard]] bool is_weighted() const;

  // These start the pending fills, and give lazy arrays with a dimension for each axis.
  /// The sums of the weights, or the means.
  [[nodiscard]] Array values(bool flow = false, CallSite where = Here::current()) const;
  /// The variances of `values`. Weighted fills of `Storage::counts` leave them unknown.
  [[nodiscard]] std::optional<Array> variances(bool flow = false,
                                               CallSite where = Here::current()) const;

  /// A record of the storage's fields for each bin, flow included. The last axis varies fastest.
  [[nodiscard]] Array contents(CallSite where = Here::current()) const;

  /// `contents`, with the axes in a parameter that has a version. Every later release reads it.
  [[nodiscard]] Array to_array(CallSite where = Here::current()) const;
  /// @throws ValueError if `array` is not what `to_array` gives.
  [[nodiscard]] static Hist from_array(const Array& array, CallSite where = Here::current());

 private:
  std::shared_ptr<detail::HistState> state_;
};

}  // namespace serrate
