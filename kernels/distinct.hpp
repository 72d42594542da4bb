// Finds the distinct keys with one open-addressed table that all threads share. A slot holds only
// the number of an item, whose key never changes, so one atomic exchange claims and fills it.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <cstdint>
#include <cstring>

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// The high bits of the result depend on every bit of `word`.
SERRATE_INLINE std::uint64_t scrambled(std::uint64_t word) {
  return (word ^ word >> 32U) * 0x9e3779b97f4a7c15;
}

struct IntegerKeys {
  using Key = std::uint64_t;
  /// The loads that follow each other between an item's number and its key.
  static constexpr int depth = 1;

  const Key* keys;

  SERRATE_INLINE Key operator[](Index item) const { return keys[item]; }
  SERRATE_INLINE static std::uint64_t hash(Key key) { return scrambled(key); }
  SERRATE_INLINE bool has(Index item, Key key) const { return keys[item] == key; }
  SERRATE_INLINE const void* address(Index item, int /*level*/) const { return keys + item; }
};

/// Strings are read in blocks of 16 bytes. Most keys fit one, and so need no loop.
struct TextKeys {
  static constexpr int depth = 2;
  static constexpr Index block_bytes = 16;

  struct Block {
    std::uint64_t low;
    std::uint64_t high;

    /// Set bits in the first `count` bytes, for a count that is not negative.
    SERRATE_INLINE static Block mask(Index count) {
      const std::uint64_t part = (std::uint64_t{1} << 8 * (count & 7)) - 1;
      const std::uint64_t has_low = -std::uint64_t{count >= 8};
      return {part | has_low, (part & has_low) | -std::uint64_t{count >= 16}};
    }
    SERRATE_INLINE bool is_like(Block other, Block mask) const {
      return (((low ^ other.low) & mask.low) | ((high ^ other.high) & mask.high)) == 0;
    }
    SERRATE_INLINE std::uint64_t hash(std::uint64_t seed, Block mask) const {
      return scrambled(scrambled(seed ^ (low & mask.low)) ^ (high & mask.high));
    }
  };

  struct Key {
    Index first;
    Index length;
    Block head;
    Block mask;
  };

  const Index* offsets;
  const std::uint8_t* bytes;
  Index total;

  SERRATE_INLINE Key operator[](Index item) const {
    const Index first = offsets[item];
    const Index length = offsets[item + 1] - first;
    return {first, length, block(first), Block::mask(length)};
  }

  SERRATE_INLINE std::uint64_t hash(const Key& key) const {
    std::uint64_t hash = key.head.hash(static_cast<std::uint64_t>(key.length) << 56U, key.mask);
    for (Index i = block_bytes; __builtin_expect(i < key.length, 0); i += block_bytes)
      hash = block(key.first + i).hash(hash, Block::mask(key.length - i));
    return hash;
  }

  SERRATE_INLINE bool has(Index item, const Key& key) const {
    const Index first = offsets[item];
    if (offsets[item + 1] - first != key.length || !key.head.is_like(block(first), key.mask))
      return false;
    for (Index i = block_bytes; __builtin_expect(i < key.length, 0); i += block_bytes) {
      if (!block(first + i).is_like(block(key.first + i), Block::mask(key.length - i)))
        return false;
    }
    return true;
  }

  SERRATE_INLINE const void* address(Index item, int level) const {
    return level == 0 ? static_cast<const void*>(offsets + item) : bytes + offsets[item];
  }

  /// The bytes from `first`, the lowest first, as far as there are any.
  SERRATE_INLINE Block block(Index first) const {
    Block block{};
    if (__builtin_expect(first + block_bytes <= total, 1)) {
      memcpy(&block, bytes + first, sizeof(block));
      return block;
    }
    SERRATE_NO_UNROLL
    for (Index i = total; i-- > first;)
      block = {block.low << 8U | bytes[i], block.high << 8U | block.low >> 56U};
    return block;
  }
};

template <class Keys>
struct FindSlots {
  static constexpr Load load = Load::light;
  /// A table that is half full needs so many once in 2^32 searches. Keys that were made to collide
  /// therefore only overflow it.
  static constexpr unsigned most_probes = 32;
  /// With more distinct keys than this, a CPU's searches miss its second-level cache.
  static constexpr Index few_keys = Index{1} << 15;
  static constexpr int batch_items = 64;

  abi::Distinct job;
  Keys keys;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    const Index capacity = Index{1} << job.table_bits;
    const Index so_far = *static_cast<const volatile Index*>(job.load);
    const Index first = tile * tile_steps;
    const Index end = so_far > capacity / 2 ? first : smaller(first + tile_steps, job.items);
    // A copy, which no store can change, stays in registers.
    const FindSlots self = *this;
    constexpr int step = Team::size == 1 ? batch_items : tile_steps;
    Index load = 0;
    for (Index begin = first; begin < end && load < capacity; begin += step) {
      const Range batch{begin, smaller(begin + step, end)};
      if (Team::size == 1 && so_far > few_keys) self.send_for(batch);
      for (Index item = begin + team.rank(); item < batch.end; item += Team::size) {
        if (self.find(item, load)) continue;
        load = capacity;
        break;
      }
    }
    load += team.sum_before(load);
    if (team.rank() == Team::size - 1 && load > 0) {
      Kokkos::atomic_fetch_add(reinterpret_cast<AtomicIndex*>(job.load),
                               static_cast<AtomicIndex>(load));
    }
  }

  SERRATE_INLINE std::uint32_t home_of(const typename Keys::Key& key) const {
    return static_cast<std::uint32_t>(keys.hash(key) >> (64 - job.table_bits));
  }

  SERRATE_INLINE std::int32_t held_in(std::uint32_t slot) const {
    return *static_cast<const volatile std::int32_t*>(job.table + slot);
  }

  /// Brings what the searches of a batch will read into the cache, a level at a time, so that one
  /// thread has many loads in flight. Many keys are in the slot after their own.
  SERRATE_INLINE void send_for(Range batch) const {
    const auto count = static_cast<int>(batch.end - batch.begin);
    const std::uint32_t last = (std::uint32_t{1} << job.table_bits) - 1;
    std::uint32_t homes[batch_items];
    for (int i = 0; i < count; ++i) {
      homes[i] = home_of(keys[batch.begin + i]);
      prefetch_after(job.table + homes[i], 0);
    }
    for (int level = 0; level < Keys::depth; ++level) {
      for (int i = 0; i < count; ++i) {
        for (std::uint32_t probe = 0; probe < 2; ++probe) {
          const std::int32_t held = held_in((homes[i] + probe) & last);
          prefetch_after(keys.address(held - int{held != 0}, level), 0);
        }
      }
    }
  }

  SERRATE_INLINE bool find(Index item, Index& load) const {
    const std::uint32_t last = (std::uint32_t{1} << job.table_bits) - 1;
    const typename Keys::Key key = keys[item];
    std::uint32_t slot = home_of(key);
    for (unsigned probe = 1; probe <= most_probes; slot = (slot + probe++) & last) {
      std::int32_t held = held_in(slot);
      if (__builtin_expect(held == 0, 0)) {
        held = Kokkos::atomic_compare_exchange(job.table + slot, std::int32_t{0},
                                               static_cast<std::int32_t>(item + 1));
        load += Index{held == 0};
      }
      if (held == 0 || keys.has(held - 1, key)) {
        job.slots[item] = static_cast<std::int32_t>(slot);
        return true;
      }
    }
    return false;
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Distinct> {
  static std::size_t workspace(const abi::Distinct& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Distinct& job, void* /*workspace*/) {
    const auto find = [&]<class Keys>(Keys keys) {
      launcher.tiles("serrate::distinct", divide_up<Index>(job.items, tile_steps), 0,
                     FindSlots<Keys>{job, keys});
    };
    if (job.offsets == nullptr)
      return find(IntegerKeys{static_cast<const std::uint64_t*>(job.keys)});
    find(TextKeys{job.offsets, static_cast<const std::uint8_t*>(job.keys), job.bytes});
  }
};

}  // namespace serrate::kernels
