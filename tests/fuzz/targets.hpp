// Every reader of outside bytes or buffers, behind one entry point.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// The first byte chooses the reader. It must either give a sound array or throw a serrate::Error.
/// libFuzzer and AFL++ can call this too.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace serrate::fuzz {

struct Target {
  const char* name;
  /// Valid inputs, without the byte that chooses the target.
  std::vector<std::string> (*seeds)();
  void (*run)(std::string_view input);
};

const std::vector<Target>& targets();

/// Whether the reader accepted the input.
bool try_input(const Target& target, std::string_view input);

}  // namespace serrate::fuzz
