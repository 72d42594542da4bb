// Sorts, and what follows from an order, for numbers and strings.
#include <cmath>
#include <numeric>

#include "tiles.hpp"

namespace serrate::testing {
namespace {

template <class T, class Before>
std::vector<Index> stable_order(const std::vector<T>& list, const Before& before) {
  std::vector<Index> order(list.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, before, [&](Index i) -> const T& { return list[i]; });
  return order;
}

std::vector<Index> ascending(std::vector<Index> list) {
  std::ranges::sort(list);
  return list;
}

/// Strings with long common prefixes, zero bytes and bytes above 127.
std::vector<std::string> similar_strings() {
  const std::string alphabet("\0a\xff", 3);
  std::mt19937 engine(1);
  std::vector<std::string> strings;
  for (int i = 0; i < 3000; ++i) {
    const std::size_t prefix = i % 500 == 0 ? 5000 : std::array{0, 5, 6, 13, 47}.at(engine() % 5);
    std::string& string = strings.emplace_back(prefix, 'a');
    for (auto rest = engine() % 4; rest > 0; --rest) string += alphabet[engine() % 3];
  }
  return strings;
}

Array bytestrings_on(Device device, const std::vector<std::string>& strings) {
  Builder builder;
  for (const std::string& string : strings) builder.bytes(string);
  return to_backend(builder.snapshot(), device);
}

}  // namespace

TEST_CASE("sorts are stable across tile edges", "[sort]") {
  ON_EVERY_DEVICE();
  const Lists<Index> lists = random_lists<Index>(-50, 50);
  const Array x = on(device, lists);
  CHECK(first_difference(sort(x), for_each_list(lists, &ascending)) == -1);
  CHECK(first_difference(argsort(x), for_each_list(lists, [](const std::vector<Index>& list) {
                           return stable_order(list, std::less());
                         })) == -1);
  CHECK(first_difference(argsort(values_astype(x, DType::float32), -1, Order::descending),
                         for_each_list(lists, [](const std::vector<Index>& list) {
                           return stable_order(list, std::greater());
                         })) == -1);
  const bool sorts_columns = transposed(to_vector<std::vector<Index>>(sort(x, 0))) ==
                             for_each_list(transposed(lists), &ascending);
  CHECK(sorts_columns);
}

TEST_CASE("NaN comes first and missing values last, in either direction", "[sort]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, Lists<double>{{2, NAN, -INFINITY, 1}});
  CHECK(to_json(sort(x)) == "[[NaN,-Infinity,1.0,2.0]]");
  CHECK(to_json(argsort(x)) == "[[1,2,3,0]]");
  CHECK(to_json(sort(mask(x, x != 2), -1, Order::descending)) == "[[NaN,1.0,-Infinity,null]]");
  CHECK(to_json(argsort(on(device, std::vector<double>{0.0, -0.0, 0.0}))) == "[0,1,2]");

  const Array extremes = on(device, "[null,9223372036854775807,-9223372036854775808]");
  CHECK(to_json(argsort(extremes)) == "[2,1,0]");
  CHECK(to_json(argsort(extremes, -1, Order::descending)) == "[1,2,0]");
  CHECK(to_json(argsort(on(device, std::vector<std::uint64_t>{UINT64_MAX, 1}))) == "[1,0]");
}

TEST_CASE("a slice is sorted without the rest of its array", "[sort]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[9,8],[3,1,2],[],[7,5],[0]]");
  CHECK(to_json(sort(x[Range{1, 4}])) == "[[1,2,3],[],[5,7]]");
}

TEST_CASE("an outer sort keeps the lists, and its positions count them all", "[sort]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[3,2],null,[],[1],[0,4]]");
  CHECK(to_json(sort(x, 0)) == "[[0,2],null,[],[1],[3,4]]");
  CHECK(to_json(argsort(x, 0)) == "[[4,0],null,[],[3],[0,4]]");
}

TEST_CASE("records, outer axes and negative counts are refused", "[sort][errors]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[1]]");
  CHECK_THROWS_MATCHES(sort(on(device, R"([{"a":1}])")), TypeError, says("select a field"));
  CHECK_THROWS_AS(sort(x, 2), AxisError);
  CHECK_THROWS_AS(unique(x, 0), AxisError);
  CHECK_THROWS_AS(top_k(x, -1), ValueError);
  CHECK_THROWS_AS(searchsorted(on(device, R"(["a"])"), 1), TypeError);
}

TEST_CASE("top_k, unique and run_lengths match plain loops across tile edges", "[sort]") {
  ON_EVERY_DEVICE();
  using List = std::vector<Index>;
  const Lists<Index> lists = random_lists<Index>(0, 40);
  const Array x = on(device, lists);
  CHECK(first_difference(argtop_k(x, 20), for_each_list(lists, [](const List& list) {
                           List order = stable_order(list, std::greater());
                           order.resize(std::min<std::size_t>(order.size(), 20));
                           return order;
                         })) == -1);
  CHECK(first_difference(unique(x), for_each_list(lists, [](const List& list) {
                           List items = ascending(list);
                           items.erase(std::unique(items.begin(), items.end()), items.end());
                           return items;
                         })) == -1);
  CHECK(first_difference(run_lengths(x > 3), for_each_list(lists, [](const List& list) {
                           List runs;
                           for (std::size_t i = 0; i < list.size(); ++i) {
                             if (i == 0 || (list[i] > 3) != (list[i - 1] > 3)) runs.push_back(0);
                             ++runs.back();
                           }
                           return runs;
                         })) == -1);
}

TEST_CASE("top_k and unique leave missing values out, and run_lengths counts them", "[sort]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, "[[3,3,null,null,1,2],null,[],[2]]");
  CHECK(to_json(top_k(x, 5)) == "[[3,3,2,1],null,[],[2]]");
  CHECK(to_json(top_k(x, 1, Order::ascending)) == "[[1],null,[],[2]]");
  CHECK(to_json(top_k(x, 0)) == "[[],null,[],[]]");
  CHECK(to_json(unique(x)) == "[[1,2,3],null,[],[2]]");
  CHECK(to_json(unique(x, std::nullopt)) == "[1,2,3]");
  CHECK(to_json(run_lengths(x)) == "[[2,2,1,1],null,[],[1]]");

  const Array reals = on(device, std::vector<double>{NAN, NAN, 0.0, -0.0});
  CHECK(to_json(unique(reals)) == "[NaN,0.0]");
  CHECK(to_json(run_lengths(reals)) == "[1,1,2]");
}

TEST_CASE("searchsorted matches a binary search in each list", "[sort]") {
  ON_EVERY_DEVICE();
  const Lists<Index> lists = for_each_list(random_lists<Index>(-300, 300), &ascending);
  const Lists<Index> sought =
      random_lists<Index>(-310, 310, 2, std::vector<Index>(lists.size(), 3));
  Lists<Index> left(lists.size());
  Lists<Index> right(lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const Index value : sought[i]) {
      left[i].push_back(std::ranges::lower_bound(lists[i], value) - lists[i].begin());
      right[i].push_back(std::ranges::upper_bound(lists[i], value) - lists[i].begin());
    }
  }
  const Array x = on(device, lists);
  CHECK(first_difference(searchsorted(x, on(device, sought)), left) == -1);
  CHECK(first_difference(searchsorted(x, on(device, sought), Side::right), right) == -1);
}

TEST_CASE("searchsorted broadcasts and promotes its values", "[sort]") {
  ON_EVERY_DEVICE();
  CHECK(to_json(searchsorted(on(device, "[1,3,5]"), on(device, "[[0.5,null],[],[3.5]]"))) ==
        "[[0,null],[],[2]]");
  const Array lists = on(device, "[[1,3,null],[],null]");
  CHECK(to_json(searchsorted(lists, 3, Side::right)) == "[2,0,null]");
  CHECK(to_json(searchsorted(lists, on(device, "[2,2,2]"))) == "[1,0,null]");
  CHECK(to_json(searchsorted(on(device, R"(["e","mu"])"), on(device, R"(["tau","","mu"])"))) ==
        "[2,0,1]");
}

TEST_CASE("strings sort and compare byte by byte, whatever their lengths", "[sort][strings]") {
  ON_EVERY_DEVICE();
  const std::vector<std::string> strings = similar_strings();
  const Array x = bytestrings_on(device, strings);
  CHECK(first_difference(argsort(x), stable_order(strings, std::less())) == -1);
  CHECK(first_difference(argsort(x, -1, Order::descending),
                         stable_order(strings, std::greater())) == -1);

  const std::vector<std::string> reversed(strings.rbegin(), strings.rend());
  std::vector<bool> same;
  std::vector<bool> plain;
  for (std::size_t i = 0; i < strings.size(); ++i) {
    same.push_back(strings[i] == reversed[i]);
    plain.push_back(strings[i] == "aaaaaa");
  }
  CHECK(first_difference(x == bytestrings_on(device, reversed), same) == -1);
  CHECK(first_difference(x == "aaaaaa", plain) == -1);
}

TEST_CASE("strings are values in lists", "[sort][strings]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, R"([["mu","mu","",null,"e"],[],["tau"]])");
  CHECK(to_json(sort(x)) == R"([["","e","mu","mu",null],[],["tau"]])");
  CHECK(to_json(top_k(x, 1)) == R"([["mu"],[],["tau"]])");
  CHECK(to_json(unique(x)) == R"([["","e","mu"],[],["tau"]])");
  CHECK(to_json(run_lengths(x)) == "[[2,1,1,1],[],[1]]");
  CHECK(to_json("" != x) == "[[true,true,false,null,true],[],[true]]");
  CHECK(to_json(x == on(device, R"(["e","e","tau"])")) ==
        "[[false,false,false,null,true],[],[true]]");
  CHECK_THROWS_AS(x == 0, TypeError);
  CHECK_THROWS_AS(x - x, TypeError);
}

TEST_CASE("launches and readbacks do not grow with the number of lists", "[sort]") {
  ON_EVERY_DEVICE();
  const auto work_for = [&](std::size_t lists) {
    const Array x = on(device, random_lists<Index>(0, 9, 1, std::vector<Index>(lists, 3)));
    evaluate(x).wait();
    reset_stats();
    evaluate(sort(x), unique(x), top_k(x, 2), searchsorted(x, x), cumsum(x), var(x, 1)).wait();
    return std::pair(stats().launches, stats().size_readbacks);
  };
  // Both are large enough for a GPU to try its kernel for short lists, and to read its verdict.
  const auto [launches, readbacks] = work_for(100'000);
  const auto [many_launches, many_readbacks] = work_for(400'000);
  // In a large job, an expression may be worth a launch of its own.
  CHECK(many_launches <= launches + launches / 4);
  CHECK(many_readbacks == readbacks);
}

TEST_CASE("sorting strings does not wait for the stream", "[sort][strings]") {
  ON_EVERY_DEVICE();
  const Array x = on(device, R"(["a longer string, second","a longer string, first"])");
  StreamGate gate(current_stream(device));
  const Array order = argsort(x);
  const AsyncResult started = evaluate(order, x == "mu", searchsorted(sort(x), x));
  CHECK_FALSE(started.is_ready());
  gate.open();
  CHECK(to_json(order) == "[1,0]");
}

}  // namespace serrate::testing
