#include <algorithm>
#include <catch2/catch_session.hpp>
#include <numeric>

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
