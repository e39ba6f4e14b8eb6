#pragma once

#include <cstddef>
#include <cstdint>

#include "warpline/isa/instruction.h"
#include "warpline/isa/named_enum.h"

namespace warpline {

enum class AccessKind : std::uint8_t {
  read,
  write,
  atomic,         // In plain terms, a write of the bytes that it changes.
  invalidate_l1,  // In plain terms, TLM_IGNORE_COMMAND. Also gives the L1 what shared memory leaves it.
};

// What profilers sort accesses by. A copy to shared memory is a global load and a shared store.
// clang-format off
#define WARPLINE_ACCESS_TYPES(X) \
  X(global_load) X(global_store) X(global_atomic) X(global_reduction) \
  X(local_load) X(local_store) \
  X(texture) X(surface_load) X(surface_store) X(surface_reduction) \
  X(constant) \
  X(shared_load) X(shared_store) X(shared_atomic)
// clang-format on

WARPLINE_NAMED_ENUM(AccessType, WARPLINE_ACCESS_TYPES);
/// The types before this one can reach a cache.
inline constexpr auto kCachedTypeCount = static_cast<std::size_t>(AccessType::shared_load);

constexpr AccessKind access_kind(isa::Action action, isa::Space space) {
  if (action == isa::Action::atomic) return AccessKind::atomic;
  const bool fills_shared = space == isa::Space::shared && (action == isa::Action::copy || action > isa::Action::poll);
  return action == isa::Action::store || fills_shared ? AccessKind::write : AccessKind::read;
}

constexpr AccessType access_type(AccessKind kind, isa::Space space, isa::Operation operation) {
  const auto by_kind = [kind](AccessType load) {
    return static_cast<AccessType>(static_cast<unsigned>(load) + static_cast<unsigned>(kind));
  };
  if (space == isa::Space::global && operation == isa::Operation::memory) return by_kind(AccessType::global_load);
  if (space == isa::Space::shared) return by_kind(AccessType::shared_load);
  if (space == isa::Space::constant) return AccessType::constant;
  if (space == isa::Space::local) return kind == AccessKind::read ? AccessType::local_load : AccessType::local_store;
  if (operation == isa::Operation::surface) return by_kind(AccessType::surface_load);
  return operation == isa::Operation::texture ? AccessType::texture : AccessType::global_reduction;
}

}  // namespace warpline
