#include "warpline/driver/transfers.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "warpline/driver/error.h"
#include "warpline/driver/memory.h"
#include "warpline/driver/streams.h"

namespace warpline::driver {
namespace {

bool is_empty(Extent extent) { return extent.width == 0 || extent.height == 0; }
Address row_of(Rows rows, std::uint64_t row) { return rows.first + row * rows.pitch; }

void copy_on_host(Rows target, Rows source, Extent extent) {
  for (std::uint64_t row = 0; row < extent.height; ++row) {
    std::memmove(pointer_to(row_of(target, row)), pointer_to(row_of(source, row)), extent.width);
  }
}

}  // namespace

void Transfers::copy(Rows target, Rows source, Extent extent, StreamId stream, Completion completion) {
  if (is_empty(extent)) return;
  const Side to = locate(target, extent);
  const Side from = locate(source, extent);

  if (to != Side::device && from != Side::device) {
    streams_.synchronize(stream);
    copy_on_host(target, source, extent);
    return;
  }

  const std::uint32_t flags =
      (from == Side::device ? 0 : WL_FLAG_SOURCE_ON_BUS) | (to == Side::device ? 0 : WL_FLAG_TARGET_ON_BUS);
  const bool waits = to == Side::pageable || (completion == Completion::synchronous && flags != 0);
  Bytes snapshot;
  if (from == Side::pageable && !waits) {
    snapshot.resize(extent.width * extent.height);
    const Rows packed{address_of(snapshot.data()), extent.width};
    copy_on_host(packed, std::exchange(source, packed), extent);
  }
  const wl_copy copy{target.first, source.first, extent.width, extent.height, target.pitch, source.pitch};
  streams_.submit(stream, {.opcode = WL_OP_COPY, .flags = flags, .copy = copy}, std::move(snapshot));
  if (waits) streams_.synchronize(stream);
}

void Transfers::fill(Rows target, std::uint8_t value, Extent extent, StreamId stream, Completion completion) {
  if (is_empty(extent)) return;
  const Side side = locate(target, extent);
  if (side == Side::pageable) throw Error(Status::invalid_value, "the GPU cannot fill pageable memory");
  const wl_fill fill{target.first, extent.width, extent.height, target.pitch, value};
  streams_.submit(stream, {.opcode = WL_OP_FILL, .flags = 0, .fill = fill});
  if (side == Side::pinned && completion == Completion::synchronous) streams_.synchronize(stream);
}

Transfers::Side Transfers::locate(Rows rows, Extent extent) const {
  std::uint64_t span = 0;
  const bool overflows =
      __builtin_mul_overflow(extent.height - 1, rows.pitch, &span) || __builtin_add_overflow(span, extent.width, &span);
  const Allocation* allocation = memory_.find(rows.first);
  const bool inside = allocation != nullptr && span <= allocation->address + allocation->bytes - rows.first;
  const bool on_device = Memory::is_on_device(rows.first);
  if (overflows || rows.first == 0 || (!inside && (on_device || allocation != nullptr))) {
    throw Error(Status::invalid_value, fmt::format("no allocation holds the {} bytes at {:#x}", span, rows.first));
  }
  if (on_device) return Side::device;
  return inside ? Side::pinned : Side::pageable;
}

}  // namespace warpline::driver
