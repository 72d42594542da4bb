// Reuses the memory of the small objects of which a program makes thousands in each step.
#pragma once

#include <cstddef>
#include <new>

namespace serrate::detail {

inline constexpr std::size_t cache_line = 64;

/// Starts to bring `bytes` into this core's cache, to be written.
inline void prefetch(const void* address, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line)
    __builtin_prefetch(static_cast<const char*>(address) + offset, 1);
}

/// An allocator of single objects, for `std::allocate_shared`. A thread that makes such objects
/// keeps the blocks that it frees, up to a bound. Any other thread gives them back to the heap.
template <class T>
class Recycler {
 public:
  using value_type = T;

  Recycler() = default;
  template <class Other>
  explicit Recycler(const Recycler<Other>& /*other*/) {}
  bool operator==(const Recycler&) const = default;

  T* allocate(std::size_t /*one*/) {
    Spares& own = spares;
    if (own.first == nullptr) {
      thread_local const Keeper keeper;
      return static_cast<T*>(::operator new(sizeof(T)));
    }
    void* block = own.first;
    own = {own.first->next, own.room + 1};
    // Another core may have used the next block last.
    if (own.first != nullptr) prefetch(own.first, sizeof(T));
    return static_cast<T*>(block);
  }

  void deallocate(T* block, std::size_t /*one*/) {
    Spares& own = spares;
    if (own.room == 0) return ::operator delete(block);
    own = {new (static_cast<void*>(block)) Block{own.first}, own.room - 1};
  }

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr int most = 0;  // The sanitizer can follow only the heap's own blocks.
#else
  static constexpr int most = 1 << 14;
#endif

  struct Block {
    Block* next;
  };

  /// Has no destructor, since a thread's other destructors may still free objects.
  struct Spares {
    Block* first;
    int room;
  };

  /// The thread has room for spares while this lasts.
  struct Keeper {
    Keeper() { spares.room = most; }
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    ~Keeper() {
      while (Block* block = spares.first) {
        spares.first = block->next;
        ::operator delete(block);
      }
      spares.room = 0;
    }
  };

  static inline thread_local constinit Spares spares{};
};

}  // namespace serrate::detail
