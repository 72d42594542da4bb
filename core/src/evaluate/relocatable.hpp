// A compiled map whose addresses can be exchanged for those of another graph of the same shape.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "evaluate/lowering.hpp"

namespace serrate::detail {

class Relocatable {
 public:
  /// Null, if an address could be that of two nodes. `roots` are the stores of `program`.
  static std::unique_ptr<Relocatable> of(const abi::Program& program, std::span<const Root> roots);

  /// The places of the nodes that it reads.
  [[nodiscard]] std::vector<std::size_t> sources() const;

  /// The program for other roots and `nodes`, by place. Nothing, if one is not in memory as before.
  [[nodiscard]] std::optional<abi::Program> at(std::span<const Root> roots,
                                               std::span<const NodePtr> nodes) const;

 private:
  struct Address {
    int operand;
    bool is_store;
    /// The number of a root, or the place of a node.
    std::size_t number;
    DType dtype;
    std::ptrdiff_t offset;
  };

  abi::Program program_{};
  std::vector<Address> addresses_;
};

}  // namespace serrate::detail
