// Arrow's C interfaces, DLPack and buffers, on each device's own memory.
#include <arrow/c/abi.h>
#include <dlpack/dlpack.h>

#include "support.hpp"

using namespace serrate;
using namespace serrate::testing;

namespace {

constexpr std::string_view events =
    R"([{"n":true,"mu":[{"pt":1.5,"s":"a"},null]},{"n":null,"mu":null},{"n":false,"mu":[{"pt":2.5,"s":"bc"}]}])";

const void* address_of(const Array& array) {
  DLManagedTensorVersioned* tensor = to_dlpack(array);
  const void* address = tensor->dl_tensor.data;
  tensor->deleter(tensor);
  return address;
}

}  // namespace

TEST_CASE("an Arrow device array comes back whole or sliced", "[exchange]") {
  ON_EVERY_DEVICE();
  const Index offset = GENERATE(0, 1, 2, 3);
  const Array original = on(device, events);
  ArrowSchema schema{};
  ArrowDeviceArray exported{};
  to_arrow(original, &schema, &exported, {.list_to32 = offset == 1});
  exported.array.offset = offset;
  exported.array.length -= offset;

  const Array imported = from_arrow(&schema, &exported);
  CHECK(exported.array.release == nullptr);
  CHECK(imported.device() == device);
  CHECK(to_json(imported) == to_json(original[Range{offset}]));
}

TEST_CASE("numbers keep their address through each way of exchange", "[exchange]") {
  ON_EVERY_DEVICE();
  const Array lists = on(device, "[[1.5, 2.5], [], [3.5]]") * 2;
  const BufferArrays buffers = to_buffer_arrays(lists);
  const Array numbers = buffers.container.at("node1-data");
  ArrowDeviceArrayStream stream{};
  to_arrow(lists, &stream);

  const void* address = address_of(numbers);
  CHECK(address_of(from_dlpack(to_dlpack(numbers))) == address);
  CHECK(address_of(flatten(from_buffer_arrays(buffers))) == address);
  CHECK(address_of(flatten(from_arrow(&stream))) == address);
}

TEST_CASE("a strided tensor is read in row-major order", "[exchange]") {
  ON_EVERY_DEVICE();
  DLManagedTensorVersioned* tensor = to_dlpack(on(device, "[[1, 2, 3], [4, 5, 6]]"));
  std::swap(tensor->dl_tensor.shape[0], tensor->dl_tensor.shape[1]);
  std::swap(tensor->dl_tensor.strides[0], tensor->dl_tensor.strides[1]);
  CHECK(to_json(from_dlpack(tensor)) == "[[1,4],[2,5],[3,6]]");
}

TEST_CASE("bad offsets and indexes in shared buffers are refused", "[exchange]") {
  ON_EVERY_DEVICE();
  const auto import = [&](const std::string& node, std::string_view first,
                          std::string_view second) {
    const std::string form =
        R"({"form_key":"a",)" + node +
        R"(,"content":{"class":"NumpyArray","primitive":"int64","form_key":"b"}})";
    return to_json(from_buffer_arrays({form,
                                       2,
                                       {{"a-offsets", on(device, first)},
                                        {"a-index", on(device, first)},
                                        {"a-starts", on(device, first)},
                                        {"a-stops", on(device, second)},
                                        {"b-data", on(device, "[10, 20, 30]")}}}));
  };
  const std::string offsets = R"("class":"ListOffsetArray","offsets":"i64")";
  const std::string lists = R"("class":"ListArray","starts":"i64","stops":"i64")";
  const std::string index = R"("class":"IndexedOptionArray","index":"i64")";
  CHECK(import(offsets, "[1, 1, 3]", "[0]") == "[[],[20,30]]");
  CHECK(import(lists, "[2, 0]", "[3, 2]") == "[[30],[10,20]]");
  CHECK(import(index, "[2, -1]", "[0]") == "[30,null]");
  CHECK_THROWS_AS(import(offsets, "[0, 2, 1]", "[0]"), ValueError);
  CHECK_THROWS_MATCHES(import(offsets, "[0, 2, 44]", "[0]"), ValueError, says("44"));
  CHECK_THROWS_MATCHES(import(lists, "[0, -7]", "[1, 1]"), ValueError, says("-7"));
  CHECK_THROWS_MATCHES(import(index, "[0, 33]", "[0]"), ValueError, says("33"));
}
