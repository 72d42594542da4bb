// A View as the library's `Memory`, and the reverse.
#pragma once

#include <Kokkos_Core.hpp>

#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "serrate/kokkos/counted_view.hpp"
#include "serrate/kokkos/instance.hpp"
#include "serrate/kokkos/keeper.hpp"
#include "serrate/view_seam.hpp"

namespace serrate::kokkos::internal {

template <class View>
concept AnyView = Kokkos::is_view<View>::value;

template <class View>
inline constexpr int rank_of = static_cast<int>(View::traits::rank);

/// Shares a View that kernels on `space` can read.
template <class Space, class View>
seam::Memory memory_of(const Space& space, const View& view, CallSite where) {
  using T = typename View::non_const_value_type;
  using Layout = typename View::array_layout;
  using Where = typename View::memory_space;
  static_assert(Number<T>, "the View must hold numbers of at most 64 bits, or booleans");
  static_assert(Kokkos::SpaceAccessibility<Space, Where>::accessible,
                "the View is in a memory space that the execution space cannot read");
  static_assert(std::is_same_v<Layout, Kokkos::LayoutRight> ||
                    std::is_same_v<Layout, Kokkos::LayoutLeft> ||
                    std::is_same_v<Layout, Kokkos::LayoutStride>,
                "the View's layout must be LayoutRight, LayoutLeft or LayoutStride");
  constexpr bool is_on_gpu =
      !Kokkos::SpaceAccessibility<Kokkos::DefaultHostExecutionSpace, Where>::accessible;
  if (is_on_gpu && view.data() != nullptr && view.size() > 0)
    Instance<Space>::require_own(space, view.data(), where);

  seam::Memory memory{.data = view.data(), .dtype = dtype_of<T>};
  if constexpr (rank_of<View> > 0) {
    for (int axis = 0; axis < rank_of<View>; ++axis) {
      memory.shape.push_back(static_cast<Index>(view.extent(axis)));
      memory.strides.push_back(static_cast<Index>(view.stride(axis)));
    }
  }
  memory.owner = Keeper::instance().keep(view, Instance<Space>::device(space));
  return memory;
}

template <class T, int rank>
struct Pointers {
  using Type = typename Pointers<T, rank - 1>::Type*;
};

template <class T>
struct Pointers<T, 0> {
  using Type = T;
};

template <class Space, class T, int rank>
using LentView = Kokkos::View<typename Pointers<const T, rank>::Type, Kokkos::LayoutRight,
                              typename Instance<Space>::Memory>;

/// Memory that serrate may use again once the work that `space` has at the loan's end is done.
template <class Space>
class Lent {
 public:
  Lent(Space space, const seam::Loan& loan, std::shared_ptr<const void> memory)
      : space_(std::move(space)),
        stream_(loan.stream),
        holder_(loan.holder),
        memory_(std::move(memory)) {}
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;

  ~Lent() {
    try {
      if (const auto holder = holder_.lock(); stream_ != nullptr && !holder) {
        space_.fence();
      } else {
        Instance<Space>::order_before(space_, stream_);
      }
    } catch (const std::exception&) {
      // Kernels of a graph or of a failed device may run at any time, so the memory stays theirs.
      [[maybe_unused]] const auto* kept = new std::shared_ptr<const void>(std::move(memory_));
    }
  }

 private:
  Space space_;
  void* stream_;
  std::weak_ptr<const void> holder_;
  std::shared_ptr<const void> memory_;
};

/// Column `number` of a loan after which `space` has been ordered.
template <class T, int rank, class Space>
LentView<Space, T, rank> view_of(const Space& space, const seam::Loan& loan, std::size_t number) {
  const seam::Memory& memory = loan.columns[number];
  Kokkos::LayoutRight layout;
  for (int axis = 0; axis < rank; ++axis)
    layout.dimension[axis] = static_cast<std::size_t>(memory.shape[axis]);
  return counted_view(LentView<Space, T, rank>(static_cast<const T*>(memory.data), layout),
                      std::make_shared<Lent<Space>>(space, loan, memory.owner));
}

}  // namespace serrate::kokkos::internal
