#include "layout/text.hpp"

#include <algorithm>
#include <bit>

#include "graph/flags.hpp"
#include "graph/planned.hpp"
#include "graph/primitives.hpp"
#include "serrate/error.hpp"

namespace serrate::detail {
namespace {

constexpr int key_bits = 63;
/// For a byte plus one, since 0 stands for the end of a string.
constexpr int byte_bits = 9;

const Column& bytes_of(const List& strings) { return strings.content.as<Leaf>()->values; }

/// Strings of int64 symbols.
struct Spelling {
  Segments segments;
  Column symbols;
};

/// Packs each string's positive symbols of `bits` bits into at least one word, padded with zeros.
/// The words compare as the symbols did.
Spelling pack(const Spelling& text, int bits, bool fits_one_word) {
  const Index each = key_bits / bits;
  const Segments& from = text.segments;
  const Segments to =
      fits_one_word
          ? Segments::uniform(from.count(), 1)
          : Segments::from_counts(maximum(floor_divide(from.counts() + (each - 1), each), 1));
  const Column first = to.spread(from.starts()) + to.ranks() * each;
  const Column stop = to.spread(from.stops());
  Column word = 0;
  for (Index i = 0; i < each; ++i) {
    const Column symbol = where(first + i < stop, gather(text.symbols, first + i), 0);
    word = word * (Index{1} << bits) + symbol;
  }
  return {to, word};
}

/// Numbers the distinct words in ascending order, from 1.
Column number_words(const Column& words, const Size& count) {
  const Column order = sort_order(words, Segments::uniform(1, count));
  const Column sorted = gather(words, order);
  const Column is_new = differs(sorted, gather(sorted, maximum(iota(count) - 1, 0)));
  const Column earlier = slice(running_totals(cast(is_new, DType::int64)), 1, count);
  return scatter(earlier + 1, order, count);
}

/// Each round numbers the words and packs those numbers, which at least halves every string. So one
/// long string adds a few rounds, and not one for each of its words.
Column plan_keys(std::span<const Column> inputs, const Resolver& resolve) {
  const Column& offsets = inputs[0];
  const Column& bytes = inputs[1];
  Spelling text{Segments::from_offsets(offsets, resolve(offsets.size()) - 1, bytes.size()),
                cast(bytes, DType::int64) + 1};
  Index longest = resolve(text.segments.longest());
  for (int bits = byte_bits;;) {
    const Index each = key_bits / bits;
    longest = (longest + each - 1) / each;
    text = pack(text, bits, longest <= 1);
    if (longest <= 1) return text.symbols;
    const Index words = resolve(text.segments.total());
    if (words > INT32_MAX) {
      raise({.kind = ErrorKind::memory, .cause = "there is too much text to sort at once"});
    }
    text.symbols = number_words(text.symbols, text.segments.total());
    bits = std::max(byte_bits, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(words))));
  }
}

}  // namespace

Column same_text(const Layout& a, const Layout& b, const Column& index) {
  const List& first = *a.as<List>();
  const List& second = *b.as<List>();
  const Segments& segments = first.segments;
  const Column opposites =
      gather(bytes_of(second), segments.positions_from(second.segments.start_of(index)));
  return equal(segments.counts(), second.segments.count_of(index)) &
         equal(count_true(differs(bytes_of(first), opposites), segments), 0);
}

Column text_keys(const Layout& strings) {
  const List& list = *strings.as<List>();
  return planned<&plan_keys>(DType::int64, strings.length(),
                             {list.segments.offsets(), bytes_of(list)});
}

}  // namespace serrate::detail
