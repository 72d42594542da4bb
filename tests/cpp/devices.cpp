#include "support.hpp"

namespace serrate::testing {

TEST_CASE("the CPU is the first device", "[devices]") { CHECK(devices().at(0) == Device()); }

TEST_CASE("a device's name parses back to it", "[devices]") {
  ON_EVERY_DEVICE();
  CHECK(Device(to_string(device)) == device);
}

TEST_CASE("a name that is no device's is refused", "[devices]") {
  const char* name = GENERATE("", "gpu", "cuda:", "cuda:-1", "cuda:x", "cuda:0x", "cpu:1");
  CAPTURE(name);
  CHECK_THROWS_AS(Device(name), ValueError);
}

TEST_CASE("an array goes to a device and back unchanged", "[devices]") {
  ON_EVERY_DEVICE();
  const std::string json = R"([[{"x":1,"s":"a"},null],[],[{"x":3,"s":"bc"}]])";
  const Array array = on(device, json);
  CHECK(array.device() == device);
  CHECK(to_json(to_backend(array, "cpu")) == json);
}

}  // namespace serrate::testing
