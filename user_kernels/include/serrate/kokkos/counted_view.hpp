// A View of foreign memory that counts its copies, as one that Kokkos has allocated does.
//
// Kokkos has no public way to make one, so this header, and no other, uses its allocation records.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace serrate::kokkos::internal {

class ForeignRecord final : public Kokkos::Impl::SharedAllocationRecord<void, void> {
 public:
  using Base = Kokkos::Impl::SharedAllocationRecord<void, void>;

  ForeignRecord(const void* data, std::size_t bytes, std::shared_ptr<const void> owner)
      : Base(
#ifdef KOKKOS_ENABLE_DEBUG
            root(),
#endif
            texture_start(data), texture_margin(data) + bytes, &destroy
#if KOKKOS_VERSION >= 30600
            ,
            label
#endif
            ),
        owner_(std::move(owner)) {
  }

  [[nodiscard]] std::string get_label() const override { return label; }

 private:
  static constexpr const char* label = "serrate";

  static void destroy(Base* record) { delete record; }

  /// The head of the list of records that a debug build of Kokkos keeps.
  static Base* root() {
    static auto* const head = new Base;
    return head;
  }

  // For a RandomAccess View on CUDA, Kokkos 3 binds a texture to the record's range, which must be
  // aligned, and keeps the texture's handle in the first member after the base. Nothing else reads
  // the range.
  static std::size_t texture_margin(const void* data) {
    constexpr std::uintptr_t alignment = 512;
    return reinterpret_cast<std::uintptr_t>(data) % alignment;
  }
  static Kokkos::Impl::SharedAllocationHeader* texture_start(const void* data) {
    const char* start = static_cast<const char*>(data) - texture_margin(data);
    return reinterpret_cast<Kokkos::Impl::SharedAllocationHeader*>(const_cast<char*>(start));
  }
  [[maybe_unused]] std::uint64_t texture_ = 0;

  std::shared_ptr<const void> owner_;
};

/// The same View, which keeps `owner` until its last copy or subview ends.
template <class View>
View counted_view(const View& plain, std::shared_ptr<const void> owner) {
  Kokkos::Impl::SharedAllocationTracker tracker;
  tracker.assign_allocated_record_to_uninitialized(new ForeignRecord(
      plain.data(), plain.span() * sizeof(typename View::value_type), std::move(owner)));
#if KOKKOS_VERSION >= 40699 && !defined(KOKKOS_ENABLE_IMPL_VIEW_LEGACY)
  return View(typename View::data_handle_type(tracker, plain.data()), plain.mapping());
#else
  return View(tracker, plain.impl_map());
#endif
}

}  // namespace serrate::kokkos::internal
