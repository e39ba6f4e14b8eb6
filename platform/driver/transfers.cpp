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

/// A packet moves one row, so rows with nothing between them are best taken as one.
Extent joined(Extent extent, Rows one, Rows other) {
  return one.pitch == extent.width && other.pitch == extent.width ? Extent{extent.width * extent.height} : extent;
}

}  // namespace

void Transfers::copy(Rows target, Rows source, Extent extent, StreamId stream, Completion completion) {
  if (is_empty(extent)) return;
  const Side to = locate(target, extent);
  const Side from = locate(source, extent);
  extent = joined(extent, target, source);

  if (to != Side::device && from != Side::device) {
    streams_.synchronize(stream);
    for (std::uint64_t row = 0; row < extent.height; ++row) {
      std::memmove(pointer_to(row_of(target, row)), pointer_to(row_of(source, row)), extent.width);
    }
    return;
  }

  const std::uint32_t flags =
      (from == Side::device ? 0 : WL_FLAG_SOURCE_ON_BUS) | (to == Side::device ? 0 : WL_FLAG_TARGET_ON_BUS);
  const bool waits = to == Side::pageable || (completion == Completion::synchronous && flags != 0);
  for (std::uint64_t row = 0; row < extent.height; ++row) {
    wl_copy copy{.target = row_of(target, row), .source = row_of(source, row), .bytes = extent.width};
    Bytes snapshot;
    if (from == Side::pageable && !waits) {
      const auto* first = static_cast<const std::byte*>(pointer_to(copy.source));
      snapshot.assign(first, first + copy.bytes);
      copy.source = address_of(snapshot.data());
    }
    streams_.submit(stream, {.opcode = WL_OP_COPY, .flags = flags, .copy = copy}, std::move(snapshot));
  }
  if (waits) streams_.synchronize(stream);
}

void Transfers::fill(Rows target, std::uint8_t value, Extent extent, StreamId stream, Completion completion) {
  if (is_empty(extent)) return;
  const Side side = locate(target, extent);
  if (side == Side::pageable) throw Error(Status::invalid_value, "the GPU cannot fill pageable memory");
  extent = joined(extent, target, target);
  for (std::uint64_t row = 0; row < extent.height; ++row) {
    streams_.submit(stream, {.opcode = WL_OP_FILL, .flags = 0, .fill = {row_of(target, row), extent.width, value}});
  }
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
