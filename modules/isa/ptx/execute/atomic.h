#pragma once

#include <atomic>

#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/lanewise.h"
#include "warpline/ptx/execute/window.h"

namespace warpline::ptx {

/// The detail of an atomic whose scope includes the host, whose threads may be updating the same memory meanwhile.
inline constexpr std::uint32_t kSystemScope = 1;

/// Finds each active lane's bytes. It is entered, not inlined, so that all atomics of one size share it.
template <unsigned kBytes>
struct LocateAtomic {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active, LanePointers& pointers) {
    if (context.windows != nullptr && active != 0) {
      const WindowedLanes<Path, kBytes> at(op, context);
      if (at.hold(active)) {
        const Row offsets = at.offsets(active);
        for (unsigned lane = 0; lane < kWidth; ++lane) pointers[lane] = at.window.data + offsets[lane];
        return;
      }
      move_window(op, context, active, kBytes, Direction::update);
    }
    pointers = locate<Path, kBytes>(op, context, active, Direction::update);
  }
};

/// Replaces each lane's value in memory by `kUpdate(old, operands...)`, lowest lane first, and gives it the old one.
/// L2 has a floating-point adder of its own, so shared memory may need another function.
template <auto kUpdate, auto kSharedUpdate = kUpdate, typename Signature = decltype(kUpdate)>
struct Atomic;

template <auto kUpdate, auto kSharedUpdate, typename T, typename... Operands>
struct Atomic<kUpdate, kSharedUpdate, T (*)(T, Operands...)> {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    LanePointers pointers;
    Path::template enter<LocateAtomic<sizeof(T)>, const Op&, Context&, Mask, LanePointers&>(op, context, active,
                                                                                            pointers);
    const Row& upper_addresses = context.row(op.in[1]);
    const Source<T> first(op, context, 2);
    const Source<T> last(op, context, 2 + (sizeof...(Operands) - 1) * kSlots<T>);
    const auto updated = [&](unsigned lane, T old) {
      if constexpr (sizeof...(Operands) == 1) {
        const bool is_shared = op.space == StateSpace::shared || upper_addresses[lane] == kSharedWindow;
        // NOLINTNEXTLINE(bugprone-branch-clone): for most operations, the two are one function.
        return is_shared ? kSharedUpdate(old, first[lane]) : kUpdate(old, first[lane]);
      } else {
        return kUpdate(old, first[lane], last[lane]);
      }
    };
    const auto update = [&](unsigned lane) {
      std::byte* const place = pointers[lane];
      T old;
      std::memcpy(&old, place, sizeof old);
      const T value = updated(lane, old);
      std::memcpy(place, &value, sizeof value);
      return old;
    };
    const auto update_among_host_threads = [&](unsigned lane) {
      const std::atomic_ref<T> place(*reinterpret_cast<T*>(pointers[lane]));
      T old = place.load();
      while (!place.compare_exchange_weak(old, updated(lane, old))) {
      }
      return old;
    };
    const bool includes_host = detail_of(op.mode) == kSystemScope;
    // A trace shows even a result that nothing reads, but what is traced has no windows.
    if (op.discards_result && active == kAllLanes && context.windows != nullptr && !includes_host) {
#pragma GCC unroll 2
      for (unsigned lane = 0; lane < kWidth; ++lane) update(lane);
      return;
    }
    std::array<Row*, kSlots<T>> results;
    for (unsigned index = 0; index < kSlots<T>; ++index) results[index] = &context.row(op.out[index]);
    for (const unsigned lane : LanesOf{active}) {
      const T old = includes_host ? update_among_host_threads(lane) : update(lane);
      for (unsigned index = 0; index < kSlots<T>; ++index) (*results[index])[lane] = word_of(old, index);
    }
  }
};

}  // namespace warpline::ptx
