#include <algorithm>
#include <catch2/catch_session.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "isolation.hpp"
#include "kernels.hpp"

/// The CPU, and the GPU that this program's Kokkos was built for.
#define ON_EACH_KERNEL_DEVICE()                                          \
  const serrate::Device device = GENERATE(from_range(kernel_devices())); \
  CAPTURE(device)

namespace serrate::testing {
namespace {

std::vector<Device> kernel_devices() {
  return kokkos_device() == Device() ? std::vector{Device()}
                                     : std::vector{Device(), kokkos_device()};
}

Array events_on(Device device) {
  return on(
      device,
      R"([{"met": 2.0, "run": 7, "muons": [{"pt": 1.0, "charge": 1}, {"pt": 5.0, "charge": -1}]},
                        {"met": 1.0, "run": 7, "muons": []},
                        {"met": 4.0, "run": 8, "muons": [{"pt": 8.0, "charge": 1}]}])");
}

Array with_narrow_charges(const Array& events) {
  const Array muons = events["muons"];
  return with_field(
      events, with_field(muons, values_astype(muons["charge"], DType::int8), "charge"), "muons");
}

}  // namespace

TEST_CASE("a kernel reads records and lists, and gives numbers or records") {
  ON_EACH_KERNEL_DEVICE();
  const Array events = with_narrow_charges(events_on(device));
  CHECK(to_json(signed_pt_over_met(events)) == "[-2.0,0.0,2.0]");
  CHECK(to_json(hardest_muon(events)) == R"([{"pt":5.0,"place":1},null,{"pt":8.0,"place":0}])");
  CHECK(to_json(signed_pt_over_met(events[events["met"] > 1]) * 2) == "[-4.0,4.0]");
  CHECK(to_json(hardest_muon(events[events["met"] > 9])) == "[]");
  CHECK(to_json(sum_present(on(device, "[[[1.5,null],[],[2]],[],[[null]]]"))) == "[3.5,0.0,0.0]");
}

TEST_CASE("a kernel does not wait, and runs in the order of its stream") {
  ON_EACH_KERNEL_DEVICE();
  const OwnStream own(device);
  const Array lists = on(device, "[[1,2],[3]]");
  computed(item_at(lists, 0));
  StreamGate gate(own.stream);
  const Array result = item_at(lists[lists > 1] * 10, 0) + 1;
  CHECK_FALSE(is_ready(result));
  CHECK(stats().caller_waits == 0);
  gate.open();
  CHECK(to_json(result) == "[21,31]");
}

TEST_CASE("a bad index raises at each read, and names the lowest row") {
  ON_EACH_KERNEL_DEVICE();
  std::vector<std::vector<Index>> rows(200'000, {1, 2, 3});
  rows[70'001] = {1};
  rows[150'000] = {};
  const Array lists = to_backend(from_vector(rows), device);

  const CallSite site = next_line();
  const Array third = item_at(lists, 2);
  CHECK_THROWS_MATCHES(to_json(sum(third)), IndexError, CalledAt(site));
  CHECK_THROWS_MATCHES(
      to_json(third), IndexError,
      says("index 2 is out of range for a list in row 70001, which has 1 element"));
  CHECK(error_of([&] { return to_json(item_at(lists, -5)); })->value == -5);
  CHECK(error_of([&] { return summarize_firsts(lists).get(); })->list == 150'000);
  CHECK(to_json(item_at(lists[Range{0, 2}], 2)) == "[3,3]");
}

TEST_CASE("a search that runs off its list ends") {
  ON_EACH_KERNEL_DEVICE();
  CHECK(to_json(place_of_first_positive(on(device, "[[0,-1,4],[2]]"))) == "[2,0]");
  CHECK_THROWS_AS(to_json(place_of_first_positive(on(device, "[[1],[0,0]]"))), IndexError);
}

TEST_CASE("using a missing value raises at the read") {
  ON_EACH_KERNEL_DEVICE();
  CHECK(to_json(double_unchecked(on(device, "[1.5,2]"))) == "[3.0,4.0]");
  CHECK_THROWS_MATCHES(to_json(double_unchecked(on(device, "[1.5,null]"))), ValueError,
                       says("missing value in row 1"));
}

TEST_CASE("a kernel is skipped after a failure") {
  ON_EACH_KERNEL_DEVICE();
  const CallSite site = next_line();
  const Array bad = failing(device);
  CHECK_THROWS_MATCHES(sum_of_squares(bad).get(), IndexError, CalledAt(site));
}

TEST_CASE("rows of another type raise at once") {
  ON_EACH_KERNEL_DEVICE();
  CHECK_THROWS_MATCHES(hardest_muon(events_on(device)), TypeError,
                       says("row.muons[i].charge as int32"));
  CHECK_THROWS_AS(hardest_muon(on(device, R"([{"met": 1.0}])")), FieldNotFoundError);
  CHECK_THROWS_MATCHES(sum_of_squares(on(device, "[1.0,null]")), TypeError, says("Maybe"));
  CHECK_THROWS_AS(item_at(on(device, "[1,2]"), 0), TypeError);
  CHECK_THROWS_AS(sum_of_squares(sum(on(device, "[1.0]"))), TypeError);
}

TEST_CASE("a map-reduce keeps the order of the rows") {
  ON_EACH_KERNEL_DEVICE();
  const Index size = GENERATE(1, 5, 65, 300'001);
  std::vector<Index> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 10);
  const Array summary = summarize_firsts(on(device, numbers)[{every, new_axis}]);
  CHECK(AsyncValue<Index>(summary["first"]).get() == 10);
  CHECK(AsyncValue<Index>(summary["last"]).get() == size + 9);
  CHECK(AsyncValue<Index>(summary["total"]).get() == size * (size + 19) / 2);
}

TEST_CASE("a map-reduce of nothing gives the identity") {
  ON_EACH_KERNEL_DEVICE();
  CHECK(sum_of_squares(on(device, "[]")).get() == 0);
  CHECK(sum_of_squares(on(device, "[3,4]")).get() == 25);
}

TEST_CASE("a kernel is replayed by a plan, and has no gradient") {
  ON_EACH_KERNEL_DEVICE();
  const Plan firsts([](const std::vector<Array>& in) { return std::vector{item_at(in[0], 0)}; });
  CHECK(to_json(firsts({on(device, "[[1],[2]]")})[0]) == "[1,2]");
  CHECK(to_json(firsts({on(device, "[[3,4],[5]]")})[0]) == "[3,5]");
  CHECK_THROWS_MATCHES(to_json(firsts({on(device, "[[3],[]]")})[0]), IndexError, says("row 1"));
  CHECK_THROWS_MATCHES(value_and_grad(&sum_of_squares)(on(device, "[1.0]")), NotImplementedError,
                       says("kernel::map_reduce has no gradient rule"));
}

TEST_CASE("a kernel gives a list for each row, without a wait") {
  ON_EACH_KERNEL_DEVICE();
  const OwnStream own(device);
  const Array lists = on(device, "[[0,2,1],[],[5,4],[3,7]]");
  computed(rising_pairs(lists));
  StreamGate gate(own.stream);
  const Array rises = rising_pairs(lists);
  CHECK_FALSE(is_ready(rises));
  CHECK(stats().caller_waits == 0);
  gate.open();
  CHECK(type_of(rises) == "4 * var * {gap: int32, first: ?int64}");
  CHECK(to_json(rises["gap"]) == "[[2,1],[],[],[4]]");
  CHECK(to_json(rises["first"]) == "[[null,null],[],[],[3]]");
  CHECK(to_json(rising_pairs(lists[num(lists) > 9])) == "[]");
  CHECK(to_json(rising_pairs(on(device, "[[1,2]]"))["gap"]) == "[[1]]");
  CHECK(to_json(rising_pairs(on(device, "[[2,1],[]]"))) == "[[],[]]");
}

TEST_CASE("a kernel's lists agree with combinations, over many rows and in a plan") {
  ON_EACH_KERNEL_DEVICE();
  std::mt19937 random(1);
  std::vector<std::vector<Index>> rows(50'000);
  for (std::vector<Index>& row : rows) {
    row.resize(random() % 7);
    for (Index& item : row) item = static_cast<Index>(random() % 100);
  }
  const Array lists = to_backend(from_vector(rows), device);
  const Array pairs = combinations(lists, 2);
  const Array gaps = pairs["1"] - pairs["0"];
  const Plan plan([](const std::vector<Array>& in) { return std::vector{rising_pairs(in[0])}; });
  CHECK(to_json(plan({on(device, "[[1,3],[]]")})[0]["gap"]) == "[[2],[]]");
  const std::string wanted = to_json(gaps[gaps > 0]);
  CHECK((to_json(rising_pairs(lists)["gap"]) == wanted));
  CHECK((to_json(plan({lists})[0]["gap"]) == wanted));
}

TEST_CASE("a kernel that fails or changes its mind about a list raises at the read") {
  const Device device = kokkos_device();
  CHECK(to_json(repeat_firsts(on(device, "[[2],[0],[1]]"))) == "[[2,2],[],[1]]");
  CHECK_THROWS_MATCHES(to_json(repeat_firsts(on(device, "[[2],[],[1]]"))), IndexError,
                       says("row 1"));
  CHECK_THROWS_MATCHES(to_json(repeat_firsts(on(device, "[[2],[3],[1]]"), 3)), ValueError,
                       says("row 1 another number of items, 4,"));
}

TEST_CASE("a kernel fills the bins that histogram does") {
  ON_EACH_KERNEL_DEVICE();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<std::vector<double>> rows{{}, {std::nan(""), infinity, -infinity}};
  for (int tenths = -20; tenths < 20'000; ++tenths) {
    const double value = tenths % 120 * 0.1;
    rows.push_back({value, std::nextafter(value, infinity), std::nextafter(value, -infinity)});
  }
  const Array lists = to_backend(from_vector(rows), device);
  const Bins bins =
      GENERATE(Bins(97, 0.3, 10.0), Bins(1, 2, 2), Bins(100'000, -1, 11),
               Bins(std::vector{-infinity, 0.1, 0.1, 2.0, 9.0}), Bins(std::vector{0, 1, 5, 5}));
  const Histogram found = histogram_of_items(lists, bins);
  const Histogram wanted = histogram(lists, bins);
  CHECK(array_equal(found.counts, wanted.counts).get());
  CHECK(array_equal(found.edges, wanted.edges).get());
  CHECK(is_edges(found.edges));
}

TEST_CASE("a kernel's histogram does not wait, and refuses bins that it cannot know") {
  ON_EACH_KERNEL_DEVICE();
  const OwnStream own(device);
  const Array lists = on(device, "[[0.5,1.5],[1.5]]");
  computed(histogram_of_items(lists, {2, 0, 2}).counts);
  StreamGate gate(own.stream);
  const Array counts = histogram_of_items(lists, {2, 0, 2}).counts;
  CHECK_FALSE(is_ready(counts));
  CHECK(stats().caller_waits == 0);
  gate.open();
  CHECK(to_json(counts) == "[1,2]");
  CHECK(to_json(histogram_of_items(lists[num(lists) > 9], {2, 0, 2}).counts) == "[0,0]");
  CHECK_THROWS_MATCHES(histogram_of_items(lists, 10), ValueError, says("a range or edges"));
  CHECK_THROWS_MATCHES(histogram_of_items(lists, {2, 1, 0}), ValueError, says("ascend"));
  CHECK_THROWS_MATCHES(to_json(histogram_of_weights(on(device, "[[1.0],[]]"), {2, 0, 2}).counts),
                       IndexError, says("row 1"));
}

TEST_CASE("a kernel's weights are summed exactly, and rounded once") {
  ON_EACH_KERNEL_DEVICE();
  using Limits = std::numeric_limits<double>;
  constexpr double most = Limits::max();
  constexpr double least = Limits::denorm_min();
  constexpr double infinity = Limits::infinity();
  constexpr double half_step = Limits::epsilon() / 2;
  const std::vector<std::pair<std::vector<double>, double>> cases{
      {{}, 0},
      {{1e300, 1, -1e300}, 1},
      {{-1.5, 0.25, -0.0}, -1.25},
      {{most, most, -most}, most},
      {{most, most}, infinity},
      {{least, 1, least, -1}, 2 * least},
      {{1, half_step}, 1},
      {{1, half_step, least}, 1 + 2 * half_step},
      {{-1, -3 * half_step, least}, -1 - 2 * half_step},
      {{1, -infinity}, -infinity},
      {{infinity, -infinity}, Limits::quiet_NaN()},
      {{1, Limits::quiet_NaN()}, Limits::quiet_NaN()}};
  std::vector<std::vector<double>> rows;
  std::vector<double> wanted;
  for (const auto& [weights, total] : cases) {
    for (const double weight : weights)
      rows.push_back({static_cast<double>(wanted.size()), weight});
    wanted.push_back(total);
  }
  // In the last bin, many threads take the sum across zero, and leave only a 3.
  std::mt19937_64 random(2);
  const auto last = static_cast<double>(wanted.size());
  for (int i = 0; i < 50'000; ++i) {
    const double weight = std::ldexp(static_cast<double>(random()), i % 400 - 200);
    rows.push_back({last, weight});
    rows.push_back({last, -weight});
  }
  rows.push_back({last, 3});
  wanted.push_back(3);
  std::ranges::shuffle(rows, random);

  const Bins bins(std::ssize(wanted), -0.5, last + 0.5);
  const Array found = histogram_of_weights(to_backend(from_vector(rows), device), bins).counts;
  CAPTURE(to_vector<double>(found));
  CHECK(array_equal(found, on(device, wanted), true).get());
}

TEST_CASE("a kernel uses a view of the program's own Kokkos") {
  CHECK(to_json(squares_from_view(on(kokkos_device(), "[3,9,0]"))) == "[9,81,0]");
}

}  // namespace serrate::testing

int main(int count, char** arguments) {
  using namespace serrate;
  constexpr int skipped = 77;
  if (std::ranges::count(devices(), testing::kokkos_device()) == 0) return skipped;
  return testing::with_kokkos([&] {
    const int status = Catch::Session().run(count, arguments);
    testing::settled_bytes();
    return status;
  });
}
