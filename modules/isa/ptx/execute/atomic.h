#pragma once

#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/lanewise.h"

namespace warpline::ptx {

/// Replaces each lane's value in memory by `kUpdate(old, operands...)`, lowest lane first, and gives it the old one.
template <auto kUpdate, typename Signature = decltype(kUpdate)>
struct Atomic;

template <auto kUpdate, typename T, typename... Operands>
struct Atomic<kUpdate, T (*)(T, Operands...)> {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    Placement<Path, sizeof(T)> at;
    if (at.place(op, context, active, Direction::write)) {
      return update(op, context, active, [&](unsigned lane) { return at.data + at.offsets[lane]; });
    }
    const LanePointers pointers = locate_lanes(op, context, active, sizeof(T), Direction::write);
    update(op, context, active, [&](unsigned lane) { return pointers[lane]; });
  }

 private:
  template <typename Pointer>
  static void update(const Op& op, const Banks& banks, Mask active, Pointer pointer) {
    const Source<T> first(op, banks, 2);
    const Source<T> last(op, banks, 2 + (sizeof...(Operands) - 1) * kSlots<T>);
    std::array<Row*, kSlots<T>> results;
    for (unsigned index = 0; index < kSlots<T>; ++index) results[index] = &banks.row(op.out[index]);
    for (const unsigned lane : LanesOf{active}) {
      T value;
      std::memcpy(&value, pointer(lane), sizeof value);
      const T old = value;
      if constexpr (sizeof...(Operands) == 1) {
        value = kUpdate(old, first[lane]);
      } else {
        value = kUpdate(old, first[lane], last[lane]);
      }
      std::memcpy(pointer(lane), &value, sizeof value);
      for (unsigned index = 0; index < kSlots<T>; ++index) (*results[index])[lane] = word_of(old, index);
    }
  }
};

}  // namespace warpline::ptx
