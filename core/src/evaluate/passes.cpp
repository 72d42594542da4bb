#include "evaluate/passes.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <ranges>

#include "serrate/error.hpp"
#include "serrate/plan.hpp"
#include "support/text.hpp"

namespace serrate {
namespace detail {
namespace {

constexpr std::array<std::string_view, 8> names{"verify", "cache", "blocks", "narrow",
                                                "batch",  "keep",  "carry",  "fuse"};
static_assert(names.size() == static_cast<std::size_t>(Pass::fuse) + 1);

Passes parse(std::string_view setting) {
  Passes passes{(1U << names.size()) - 1};
#ifdef NDEBUG
  passes.enabled &= ~(1U << static_cast<unsigned>(Pass::verify));
#endif
  for (const auto part : std::views::split(setting, ',')) {
    const std::string_view word(part.begin(), part.end());
    const std::string_view rows = "block_rows=";
    if (word.starts_with(rows)) {
      const auto [end, error] =
          std::from_chars(word.begin() + rows.size(), word.end(), passes.block_rows);
      if (error == std::errc() && end == word.end() && passes.block_rows > 0) continue;
    } else if (const auto* name =
                   std::ranges::find(names, word.substr(word.starts_with('-') ? 1 : 0));
               name != names.end()) {
      const std::uint32_t bit = 1U << static_cast<unsigned>(name - names.begin());
      passes.enabled = word.starts_with('-') ? passes.enabled & ~bit : passes.enabled | bit;
      continue;
    }
    raise({.cause = text("unknown setting ", in_quotes(word), " for the planner's passes"),
           .hint = "list any of verify, cache, blocks, narrow, batch, keep, carry and fuse, with a "
                   "minus to "
                   "switch one off, and block_rows=N"});
  }
  return passes;
}

std::atomic<Passes>& chosen() {
  static std::atomic<Passes> passes = parse(environment("SERRATE_PASSES"));
  return passes;
}

}  // namespace

Passes Passes::current() { return chosen().load(std::memory_order_relaxed); }

}  // namespace detail

void set_passes(std::string_view setting) { detail::chosen() = detail::parse(setting); }

}  // namespace serrate
