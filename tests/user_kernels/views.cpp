// The exchange of Views, on the default execution space of this program's Kokkos.
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <chrono>
#include <future>
#include <thread>

#include "serrate/kernel.hpp"
#include "serrate/kokkos.hpp"
#include "serrate/serrate.hpp"
#ifdef KOKKOS_ENABLE_CUDA
#include "device_gate.hpp"
#endif

namespace serrate::testing::views {

using namespace kokkos;
using Space = Kokkos::DefaultExecutionSpace;
using Reals = std::vector<double>;
using Indexes = std::vector<Index>;

template <class T>
Kokkos::View<T*> view_with(const std::vector<T>& numbers) {
  Kokkos::View<T*> view("numbers", numbers.size());
  const auto mirror = Kokkos::create_mirror_view(view);
  std::ranges::copy(numbers, mirror.data());
  Kokkos::deep_copy(view, mirror);
  return view;
}

template <class AnyView>
std::vector<typename AnyView::non_const_value_type> numbers_in(const AnyView& view) {
  Kokkos::fence();
  const auto mirror = Kokkos::create_mirror(Kokkos::HostSpace(), view);
  Kokkos::deep_copy(mirror, view);
  return {mirror.data(), mirror.data() + mirror.size()};
}

template <class T>
struct Copy {
  T* to;
  const T* from;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

/// A kernel of the application's, which holds neither View.
template <class T, class From>
void copy_on(const Space& space, const Kokkos::View<T*>& to, const From& from) {
  Kokkos::parallel_for("copy", Kokkos::RangePolicy<Space>(space, 0, to.size()),
                       Copy<T>{to.data(), from.data()});
}

Array here(std::string_view json) { return to_backend(from_json(json), device_of(Space())); }

/// Whether `action` throws an error of that kind whose message has `text`.
bool fails(ErrorKind kind, std::string_view text, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    UNSCOPED_INFO(error.what());
    return error.facts().kind == kind && std::string_view(error.what()).find(text) != text.npos;
  }
  return false;
}

/// Lets work that is wrongly free to run do so. No test needs it in order to pass.
void give_time() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

TEST_CASE("arrays and Views have the same addresses", "[views]") {
  const Space space;
  const auto offsets = view_with<Index>({0, 2, 2, 3});
  const auto x = view_with<double>({1.5, 2.5, 3.5});
  const auto id = view_with<int>({7, 8, 9});

  SECTION("values") {
    const Array array = from_view(space, x);
    CHECK(array.device() == Device(kernel::device_kind));
    CHECK(to_json(array) == "[1.5,2.5,3.5]");
    CHECK(to_view<double>(space, array).data() == x.data());
    CHECK(to_view<double>(space, array[Range{1, {}}]).data() == x.data() + 1);
  }
  SECTION("offsets and values") {
    const Array lists = from_views(space, offsets, x);
    CHECK(to_string(lists.type()) == "3 * var * float64");
    CHECK(to_json(lists) == "[[1.5,2.5],[],[3.5]]");
    const auto [same_offsets, same_values] = to_views<double>(space, lists);
    CHECK(same_offsets.data() == offsets.data());
    CHECK(same_offsets.size() == 4);
    CHECK(same_values.data() == x.data());
    CHECK(same_values.size() == 3);
    CHECK(to_views<double>(space, from_views(space, offsets, x)[Range{1, {}}]).values.data() ==
          x.data() + 2);
  }
  SECTION("several fields") {
    const Array records = from_views(space, {{"x", x}, {"id", id}});
    CHECK(to_json(records[Range{2, 3}]) == R"([{"x":3.5,"id":9}])");
    CHECK(to_view<int>(space, records["id"]).data() == id.data());
    const Array lists = from_views(space, offsets, {{"x", x}, {"id", id}});
    CHECK(to_json(lists["id"]) == "[[7,8],[],[9]]");
    CHECK(to_offsets(space, lists).data() == offsets.data());
    CHECK(to_views<double>(space, lists["x"]).values.data() == x.data());
    CHECK(to_views<int>(space, lists["id"]).values.data() == id.data());
  }
  SECTION("lists of lists") {
    const auto outer = view_with<Index>({0, 1, 3});
    const Array nested = from_views(space, outer, from_views(space, offsets, x));
    CHECK(to_offsets(space, nested).data() == outer.data());
    CHECK(to_views<double>(space, flatten(nested)).values.data() == x.data());
    CHECK(to_json(nested) == "[[[1.5,2.5]],[[],[3.5]]]");
  }
  SECTION("a result") {
    const Array doubled = from_views(space, offsets, x) * 2;
    const auto first = to_views<double>(space, doubled);
    CHECK(numbers_in(first.values) == Reals{3, 5, 7});
    CHECK(first.offsets.data() == offsets.data());
    CHECK(to_views<double>(space, doubled).values.data() == first.values.data());
    CHECK(to_view<double>(space, from_view(space, first.values)).data() == first.values.data());
  }
}

TEST_CASE("Views of any layout, rank and kind of offsets become arrays", "[views]") {
  const Space space;
  const auto six = view_with<double>({1, 2, 3, 4, 5, 6});
  const Kokkos::View<double**, Kokkos::LayoutLeft> left(six.data(), 2, 3);
  const Kokkos::View<const double* [3], Kokkos::LayoutRight> right(six.data(), 2);
  CHECK(to_json(from_view(space, left)) == "[[1.0,3.0,5.0],[2.0,4.0,6.0]]");
  CHECK(to_json(from_view(space, Kokkos::subview(right, Kokkos::ALL, 1))) == "[2.0,5.0]");
  CHECK(to_json(from_view(space, Kokkos::subview(six, 4))) == "5.0");
  CHECK(to_json(from_view(space, Kokkos::View<double*>())) == "[]");
  CHECK(to_json(from_view(space, view_with<bool>({true, false}))) == "[true,false]");

  const auto matrix = to_view<double, 2>(space, from_view(space, right));
  CHECK(matrix.data() == six.data());
  CHECK(matrix.extent(1) == 3);
  CHECK(numbers_in(to_view<double, 2>(space, from_view(space, left))) == Reals{1, 3, 5, 2, 4, 6});
  CHECK(numbers_in(to_view<double, 0>(space, sum(from_view(space, six)))) == Reals{21});

  CHECK(to_json(from_views(space, view_with<int>({0, 1, 3}), six)) == "[[1.0],[2.0,3.0]]");
  CHECK(to_json(from_views(space, view_with<std::size_t>({0, 2}), six)) == "[[1.0,2.0]]");
  CHECK(to_json(from_views(space, view_with<int>({0}), six)) == "[]");
  CHECK(to_json(from_views(space, Kokkos::View<int*>(), six)) == "[]");
}

TEST_CASE("results of any size and origin become Views", "[views]") {
  const Space space;
  const Array lists = here("[[1,2,3],[],[4,5]]");
  const auto odd = to_views<Index>(space, lists[lists % 2 == 1]);
  CHECK(numbers_in(odd.offsets) == Indexes{0, 2, 2, 3});
  CHECK(numbers_in(odd.values) == Indexes{1, 3, 5});
  CHECK(numbers_in(to_offsets(space, lists[Range{1, {}}])) == Indexes{0, 0, 2});
  CHECK(numbers_in(to_views<Index>(space, local_index(lists)).values) == Indexes{0, 1, 2, 0, 1});
  CHECK(numbers_in(to_view<Index>(space, num(lists))) == Indexes{3, 0, 2});
  CHECK(numbers_in(to_view<Index, 0>(space, num(lists, 0))) == Indexes{3});
  CHECK(numbers_in(to_view<Index, 0>(space, max(lists))) == Indexes{5});
  CHECK(numbers_in(to_offsets(space, to_regular(here("[[1,2],[3,4]]")))) == Indexes{0, 2, 4});
  CHECK(numbers_in(to_offsets(space, lists[num(lists) > 9])) == Indexes{0});
  CHECK(to_view<Index>(space, flatten(lists[lists > 9])).size() == 0);
  CHECK(to_view<double>(space, here("[]")).size() == 0);

  const Kokkos::View<const Index*, Kokkos::MemoryTraits<Kokkos::RandomAccess>> random = odd.values;
  CHECK(random.data() == odd.values.data());
  CHECK(random.label() == "serrate");
}

TEST_CASE("what no View can hold is refused", "[views]") {
  using enum ErrorKind;
  const Space space;
  const auto flat = [&](const char* json) {
    return [&space, json] { static_cast<void>(to_view<Index>(space, here(json))); };
  };
  const auto jagged = [&](const char* json) {
    return [&space, json] { static_cast<void>(to_views<Index>(space, here(json))); };
  };
  CHECK(fails(type, "a View of int64 cannot hold float64", flat("[1.5]")));
  CHECK(fails(type, "to_views", flat("[[1]]")));
  CHECK(fails(type, "one field at a time", flat(R"([{"x":1}])")));
  CHECK(fails(type, "string", flat(R"(["a"])")));
  CHECK(fails(value, "missing value at position 1", flat("[1,null]")));
  CHECK(fails(type, "only lists have offsets", jagged("[1]")));
  CHECK(fails(type, "only lists have offsets", jagged("[[1],2]")));
  CHECK(fails(type, "one field at a time", jagged(R"([{"x":[1]}])")));
  CHECK(fails(type, "to_offsets", jagged("[[[1]]]")));
  CHECK(fails(value, "missing value at position 1", jagged("[[1],null]")));
  CHECK(fails(value, "kokkos::to_view",
              [&] { static_cast<void>(to_view<Index, 2>(space, here("[[1],[]]"))); }));

  const auto two = view_with<double>({1, 2});
  const auto three = view_with<double>({1, 2, 3});
  const auto records = [&](const NamedViews<Space>& fields) {
    return [&space, fields] { static_cast<void>(from_views(space, fields)); };
  };
  CHECK(fails(value, R"("a" has 2 items, and "b" has 3)", records({{"a", two}, {"b", three}})));
  CHECK(fails(value, "kokkos::from_views", records({{"a", two}, {"a", two}})));
  CHECK(fails(value, "at least one field", records({})));
}

TEST_CASE("bad offsets raise at each read, and name the call and the list", "[views]") {
  const Space space;
  const auto x = view_with<double>({1, 2, 3});
  const auto raises = [&](const Indexes& offsets, const char* cause) {
    const std::string line = "views.cpp:" + std::to_string(__LINE__ + 1);
    const Array sums = sum(from_views(space, view_with(offsets), x), 1);
    order_after(space, {sums});
    return fails(ErrorKind::value, cause, [&] { static_cast<void>(to_json(sums)); }) &&
           fails(ErrorKind::value, line, [&] { static_cast<void>(to_view<double>(space, sums)); });
  };
  CHECK(raises({1, 2, 3}, "the offsets start at 1, and not at 0"));
  CHECK(raises({5}, "the offsets start at 5, and not at 0"));
  CHECK(raises({-4, 3}, "the offsets start at -4"));
  CHECK(raises({0, 2, 1, 3}, "the offsets fall from 2 to 1 at list 1"));
  CHECK(raises({0, 2, 4}, "list 1 runs from 2 to 4, past the end of 3 items"));
  CHECK(raises({0, INT64_MAX, INT64_MIN, 3}, "list 0 runs from 0 to 9223372036854775807"));
  CHECK(fails(ErrorKind::value, "list 0 runs from 0 to 18446744073709551615, past the end", [&] {
    static_cast<void>(to_json(from_views(space, view_with<std::uint64_t>({0, UINT64_MAX}), x)));
  }));

  static_cast<void>(from_views(space, view_with<int>({0, 9}), x));
  CHECK(fails(ErrorKind::value, "past the end", [] { synchronize(); }));
  CHECK(to_json(sum(from_views(space, view_with<int>({0, 1, 3}), x), 1)) == "[1.0,5.0]");
}

TEST_CASE("no kernel follows a wild offset, in blocks of rows or in a user's loop", "[views]") {
  const Space space;
  constexpr Index rows = 100'000;
  const auto x = view_with(Reals(2 * rows + 5, 1.0));
  for (const Index wild : {Index{1} << 40, -(Index{1} << 40), Index{7}}) {
    for (const Index place : {Index{60'001}, rows}) {
      Indexes offsets;
      for (Index row = 0; row <= rows; ++row) offsets.push_back(row == place ? wild : 2 * row);
      const Array lists = from_views(space, view_with(offsets), x);
      const Array kept = lists[lists > 0];
      const Array spread = sum(kept - sum(kept, 1), 1) + sum(sort(kept[kept < 2]), 1);
      const std::string list = "list " + std::to_string(place - 1);
      CHECK(fails(ErrorKind::value, list, [&] { static_cast<void>(to_json(spread)); }));
      const Array last = kernel::map<kernel::List<double>>(
          from_views(space, view_with(offsets), x),
          KOKKOS_LAMBDA(const kernel::List<double>& row) { return row[row.size() - 1]; });
      CHECK(fails(ErrorKind::value, list, [&] { static_cast<void>(to_json(last)); }));
    }
  }
}

TEST_CASE("an array keeps its Views alive, and then lets go of them", "[views]") {
  const Space space;
  const auto x = view_with<double>({1, 2, 3});
  {
    StreamGate gate(current_stream(device_of(space)));
    const Array sums = sum(from_views(space, view_with<Index>({0, 1, 3}), x), 1);
    evaluate(sums);
    CHECK(x.use_count() > 1);
    // This would take the place of the offsets, had they been freed.
    const auto other = view_with<Index>({0, 2, 3});
    gate.open();
    CHECK(to_json(sums) == "[1.0,5.0]");
  }
  release_views();
  CHECK(x.use_count() == 1);
}

TEST_CASE("a skipped kernel may outlast Kokkos with a View that it has captured", "[views]") {
  const Space space;
  const auto x = view_with<double>({1, 2, 3});
  const auto factor = view_with<double>({2});
  // It ends after Kokkos::finalize, when freeing a View aborts the program.
  static Array late;
  late = kernel::map<kernel::List<double>>(
      from_views(space, view_with<Index>({0, 9}), x),
      KOKKOS_LAMBDA(const kernel::List<double>& row) { return row[0] * factor(0); });
  CHECK(fails(ErrorKind::value, "past the end", [] { static_cast<void>(to_json(late)); }));
}

TEST_CASE("a View keeps an array's memory alive, and then lets go of it", "[views]") {
  const Space space;
  release_views();
  const Index bytes_before = stats().bytes_in_use;
  Kokkos::View<const Index*> part;
  {
    const StreamScope scope{Stream(device_of(space))};
    const auto whole = to_view<Index>(space, here("[1,2,3]") * 2);
    part = Kokkos::subview(whole, std::pair(1, 3));
    CHECK(to_json(here("[7,8,9]") * 2) == "[14,16,18]");
  }
  CHECK(stats().bytes_in_use > bytes_before);
  CHECK(numbers_in(part) == Indexes{4, 6});
  part = {};
  release_views();
  CHECK(stats().bytes_in_use == bytes_before);
}

TEST_CASE("Views go in without a wait, and are not overwritten until serrate is done", "[views]") {
  const Space space;
  const auto offsets = view_with<Index>({0, 1, 3});
  const auto x = view_with<double>({1, 2, 3});
  const auto other_offsets = view_with<Index>({0, 3, 3});
  const auto zeros = view_with<double>({0, 0, 0});
  reset_stats();

  StreamGate gate(current_stream(device_of(space)));
  const Array lists = from_views(space, offsets, x);
  const Array sums = sum(lists, 1);
  const Array doubled = lists * 2;
  const Array first = from_view(space, x)[0];
  CHECK_FALSE(is_ready(sums));
  CHECK(stats().caller_waits == 0);

  std::atomic<bool> has_opened = false;
  const auto opener = std::async(std::launch::async, [&] {
    give_time();
    has_opened = true;
    gate.open();
  });
  order_after(space, {sums, doubled, lists});
  CHECK(has_opened);
  opener.wait();
  copy_on(space, offsets, other_offsets);
  copy_on(space, x, zeros);
  space.fence();
  CHECK(to_json(sums) == "[1.0,5.0]");
  CHECK(to_json(doubled) == "[[2.0],[4.0,6.0]]");
  CHECK(to_json(lists) == "[[1.0],[2.0,3.0]]");
  CHECK(to_json(first) == "1.0");
  CHECK(to_json(from_views(space, offsets, x)) == "[[0.0,0.0,0.0],[]]");
}

TEST_CASE("an array that was read to the host outlasts a write to its Views", "[views]") {
  const Space space;
  const auto offsets = view_with<Index>({0, 1, 3});
  const auto x = view_with<double>({1, 2, 3});
  const Array lists = to_backend(from_views(space, offsets, x), Device());
  const Array doubled = to_backend(from_views(space, offsets, x) * 2, Device());
  const Array copied = copy(to_backend(from_view(space, x)[Range{1, {}}], Device()));
  order_after(space, {lists, doubled});
  Kokkos::deep_copy(offsets, view_with<Index>({0, 3, 3}));
  Kokkos::deep_copy(x, view_with<double>({0, 0, 0}));
  CHECK(to_json(lists) == "[[1.0],[2.0,3.0]]");
  CHECK(to_json(doubled) == "[[2.0],[4.0,6.0]]");
  CHECK(to_json(copied) == "[2.0,3.0]");
}

#ifdef KOKKOS_ENABLE_CUDA

/// Runs `scene(is_rehearsal)` first with open gates, which loads its kernels and fills the pools.
void rehearse_and_run(const std::function<void(bool)>& scene) {
  for (const bool is_rehearsal : {true, false}) {
    CAPTURE(is_rehearsal);
    Kokkos::fence();
    release_views();
    scene(is_rehearsal);
  }
}

TEST_CASE("a round trip is queued behind a closed gate, and the host never waits", "[views]") {
  const OwnInstance own;
  const Space& space = own.space;
  rehearse_and_run([&](bool is_rehearsal) {
    const auto x = view_with<double>({0, 0, 0});
    const auto fresh = view_with<double>({1, 2, 3});
    const auto later = view_with<double>({9, 9, 9});
    const auto seen = view_with<double>({0, 0, 0});
    reset_stats();
    const DeviceGate gate(space, is_rehearsal);
    copy_on(space, x, fresh);
    const Array array = from_view(space, x);
    const Array doubled = array * 2;
    evaluate(doubled);
    // The worker has gone to sleep on its fence by the next request.
    give_time();
    copy_on(space, seen, to_view<double>(space, doubled + sum(array)));
    order_after(space);
    copy_on(space, x, later);
    CHECK(gate.is_closed() == !is_rehearsal);
    CHECK((is_rehearsal || !is_ready(doubled)));
    CHECK(stats().caller_waits == 0);
    gate.open();
    CHECK(numbers_in(seen) == Reals{8, 10, 12});
    CHECK(to_json(doubled) == "[2.0,4.0,6.0]");
  });
}

TEST_CASE("serrate waits on the device for the kernel that writes the offsets", "[views]") {
  const OwnInstance own;
  const Space& space = own.space;
  rehearse_and_run([&](bool is_rehearsal) {
    const auto offsets = view_with<Index>({-1, -1, -1});
    const auto fresh = view_with<Index>({0, 1, 3});
    const auto x = view_with<double>({1, 2, 3});
    reset_stats();
    const DeviceGate gate(space, is_rehearsal);
    copy_on(space, offsets, fresh);
    const Array sums = sum(from_views(space, offsets, x), 1);
    evaluate(sums);
    give_time();
    CHECK(gate.is_closed() == !is_rehearsal);
    CHECK((is_rehearsal || !is_ready(sums)));
    CHECK(stats().caller_waits == 0);
    gate.open();
    CHECK(to_json(sums) == "[1.0,5.0]");
  });
}

TEST_CASE("the application waits on the device for serrate", "[views]") {
  const OwnInstance own;
  const OwnInstance blocker;
  const Space& space = own.space;
  for (const bool overwrites : {false, true}) {
    CAPTURE(overwrites);
    rehearse_and_run([&](bool is_rehearsal) {
      const double factor = is_rehearsal ? 5 : 2;
      const auto x = view_with<double>({1, 2, 3});
      const auto other = view_with<double>({0, 0, 0});
      const Array scaled = from_view(space, x) * factor;
      const DeviceGate gate(blocker.space, is_rehearsal);
      order_before(blocker.space);
      if (overwrites) {
        order_after(space, {scaled});
        copy_on(space, x, other);
      } else {
        copy_on(space, other, to_view<double>(space, scaled));
      }
      give_time();
      CHECK(gate.is_closed() == !is_rehearsal);
      CHECK((is_rehearsal || own.is_busy()));
      gate.open();
      CHECK((overwrites ? to_vector<double>(scaled) : numbers_in(other)) ==
            Reals{factor, 2 * factor, 3 * factor});
    });
  }
}

TEST_CASE("memory is not used again while a kernel may read a View that has ended", "[views]") {
  const OwnInstance own;
  const Space& space = own.space;
  rehearse_and_run([&](bool is_rehearsal) {
    const Array x = here("[1.0,2.0,3.0]");
    const auto seen = view_with<double>({0, 0, 0});
    auto lent = to_view<double>(space, x * 2);
    synchronize();
    const DeviceGate gate(space, is_rehearsal);
    copy_on(space, seen, lent);
    lent = {};
    give_time();
    std::vector<Array> others;
    for (int i = 0; i < 8; ++i) evaluate(others.emplace_back(x * (i + 10)));
    give_time();
    CHECK(gate.is_closed() == !is_rehearsal);
    gate.open();
    CHECK(numbers_in(seen) == Reals{2, 4, 6});
  });
}

TEST_CASE("a host space has arrays on the CPU, and devices do not mix", "[views]") {
  const Kokkos::DefaultHostExecutionSpace host;
  const Kokkos::View<double*, Kokkos::HostSpace> x("x", 2);
  const Array array = from_view(host, x);
  CHECK(array.device() == Device());
  CHECK(to_view<double>(host, array).data() == x.data());
  CHECK(fails(ErrorKind::device, "the array is on cpu, and the execution space on cuda:0",
              [&] { static_cast<void>(to_view<double>(Space(), array)); }));
  CHECK(fails(ErrorKind::device, "on no GPU",
              [&] { static_cast<void>(from_view(Space(), Kokkos::View<double*>(x.data(), 2))); }));
}

#endif

}  // namespace serrate::testing::views
