#pragma once

#include <initializer_list>

#include "warpline/ptx/decode/decoder.h"

namespace warpline::ptx {

/// What all accesses have in common: where they go, and in what order.
class Address {
 public:
  /// Also takes the modifiers for the state space, the order and the caches.
  Address(Decoder& d, std::size_t operand_index);

  Access access;

  [[nodiscard]] bool is_argument() const { return symbol_ != nullptr && symbol_->kind == Symbol::argument; }
  [[nodiscard]] bool is_kernel_parameter() const {
    return symbol_ != nullptr && symbol_->kind == Symbol::variable && access.space == StateSpace::param;
  }
  [[nodiscard]] const Symbol& symbol() const { return *symbol_; }
  /// Whether the thread's earlier accesses must be done first.
  [[nodiscard]] bool releases() const { return releases_; }
  void require_one_of(std::initializer_list<StateSpace> spaces) const;

  /// The offset into parameters or an argument of `size` bytes, for an access whose address is known now.
  [[nodiscard]] std::uint32_t checked_offset(std::uint64_t size) const;

  /// In two words, without `access.offset`.
  Words base();
  Node node(Node::Kind kind, const Handlers& handlers);

 private:
  void take_modifiers();

  Decoder& d_;
  Operand base_;
  const Symbol* symbol_ = nullptr;
  bool releases_ = false;
};

}  // namespace warpline::ptx
