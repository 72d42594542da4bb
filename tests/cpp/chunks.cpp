// Files, and analyses over their chunks.
#include <unistd.h>

#include <numeric>

#include "support.hpp"

using namespace serrate;
using namespace serrate::testing;
namespace fs = std::filesystem;

namespace {

/// Two files of 100 rows, in groups of 10. Row `n` is `{n, [n]}`, but row 157's list is empty.
struct Folder {
  fs::path path = fs::temp_directory_path() / ("serrate-chunks-" + std::to_string(getpid()));

  Folder() {
    std::string lines;
    for (int n = 0; n < 200; ++n) {
      const std::string number = std::to_string(n);
      lines += R"({"n":)" + number + R"(,"x":[)" + (n == 157 ? "" : number) + "]}\n";
    }
    const Array rows = from_json(lines, {.line_delimited = true});
    fs::create_directory(path);
    to_parquet(rows[Range{0, 100}], path / "a.parquet", {.group_rows = 10});
    to_feather(rows[Range{100}], path / "b.arrow", {.group_rows = 10});
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }
};

}  // namespace

TEST_CASE("each format gives back what was written", "[files]") {
  const Folder folder;
  const Array rows = from_parquet(folder.path / "*.parquet", {.row_groups = {{2}}});
  CHECK(to_json(rows[0]) == R"({"n":20,"x":[20]})");
  to_json_file(rows, folder.path / "c.jsonl", {.line_delimited = true});
  CHECK(to_json(from_json_file(folder.path, {.line_delimited = true})) == to_json(rows));
  CHECK(to_json(from_feather(folder.path, {{"x"}})[57]) == R"({"x":[]})");
  CHECK_THROWS_AS(from_feather(folder.path / "a.parquet"), FileError);
}

TEST_CASE("a lazy array reads its columns on any device", "[files][streams]") {
  ON_EVERY_DEVICE();
  const Folder folder;
  const Array lazy = from_parquet(folder.path / "a.parquet", {.lazy = true});
  const Array rows = to_backend(lazy[lazy["n"] > 97], device);
  CHECK(to_json(rows["x"]) == "[[98],[99]]");

  const Array unread = to_backend(from_parquet(folder.path / "a.parquet", {.lazy = true}), device);
  fs::resize_file(folder.path / "a.parquet", 10);
  CHECK_THROWS_MATCHES(to_json(unread["n"]), FileError, says("changed or replaced"));
}

TEST_CASE("chunks come in order, on the device", "[chunks][streams]") {
  ON_EVERY_DEVICE();
  const Folder folder;
  std::vector<Index> seen;
  for (const Chunk& chunk : Chunks(folder.path, {.device = device, .step_size = 7, .readers = 3})) {
    CHECK(chunk.data.device() == device);
    CHECK(chunk.first_row == std::ssize(seen) % 100);
    for (const Index n : to_vector<Index>(chunk.data["n"])) seen.push_back(n);
  }
  std::vector<Index> expected(200);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(seen == expected);
}

TEST_CASE("accumulate combines the chunks, and an error names its row", "[chunks][streams]") {
  ON_EVERY_DEVICE();
  const Folder folder;
  const auto summary = [](const Array& rows) -> std::vector<Partial> {
    return {histogram(rows["x"], {2, 0.0, 200.0}).counts, {max(rows["n"]), Combine::max}};
  };
  const std::vector<Array> totals = accumulate(summary, folder.path, {.device = device});
  CHECK(to_json(totals[0]) == "[100,99]");
  CHECK(to_json(totals[1]) == "199");

  const auto faulty = [](const Array& rows) -> std::vector<Partial> {
    return {sum(rows["x"][rows["n"] > 153][{every, 0}])};
  };
  CHECK_THROWS_MATCHES(accumulate(faulty, folder.path, {.device = device}), IndexError,
                       says("in row 57 of " + (folder.path / "b.arrow").string()));
}
