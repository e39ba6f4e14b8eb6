#include "warpline/driver/transfers.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "warpline/driver/captures.h"
#include "warpline/driver/memory.h"
#include "warpline/driver/streams.h"

namespace warpline::driver {
namespace {

/// From the first byte to the last of `count` parts that start `pitch` apart. Too large a span stays too large.
std::uint64_t span_of(std::uint64_t count, std::uint64_t part_bytes, std::uint64_t pitch) {
  check(count == 1 || part_bytes <= pitch, "the rows or slices overlap");
  return static_cast<std::uint64_t>(std::min<__uint128_t>(__uint128_t{count - 1} * pitch + part_bytes, UINT64_MAX));
}

/// Takes the source as it is now.
void stage(Copy& copy) {
  const Extent& extent = copy.extent;
  copy.staged.resize(extent.width * extent.height * extent.depth);
  const Rows packed{address_of(copy.staged.data()), extent.width, extent.width * extent.height};
  copy_on_host(packed, std::exchange(copy.source, packed), extent);
}

}  // namespace

Copy Transfers::plan_copy(Rows target, Rows source, Extent extent) const {
  if (extent.empty()) return {target, source, extent};
  return {target, source, extent, locate(target, extent), locate(source, extent)};
}

Fill Transfers::plan_fill(Rows target, Pattern pattern, Extent extent) const {
  check(pattern.bytes == 1 || pattern.bytes == 2 || pattern.bytes == 4, "a value has 1, 2 or 4 bytes");
  if (extent.empty()) return {target, pattern, extent};
  const std::uint64_t offsets = target.first | extent.width | (extent.height > 1 ? target.pitch : 0);
  check(offsets % pattern.bytes == 0, "the rows are not aligned for the value");
  const Side side = locate(target, extent);
  check(side != Side::pageable, "the GPU cannot fill pageable memory");
  return {target, pattern, extent, side};
}

void Transfers::copy(Copy copy, StreamId stream, Completion completion) {
  if (copy.extent.empty()) return;
  if (completion == Completion::synchronous) captures_.check_outside(stream);
  if (captures_.includes(stream)) return streams_.submit(stream, std::move(copy));

  if (is_on_host(copy.to) && is_on_host(copy.from)) {
    streams_.submit(stream, Nothing{});  // It may have to follow the default stream.
    streams_.drain(stream);
    return copy_on_host(copy.target, copy.source, copy.extent);
  }
  const bool within_device = copy.to == Side::device && copy.from == Side::device;
  const bool waits = copy.to == Side::pageable || (completion == Completion::synchronous && !within_device);
  if (copy.from == Side::pageable && !waits) stage(copy);
  streams_.submit(stream, std::move(copy));
  if (waits) streams_.drain(stream);
}

void Transfers::fill(Rows target, Pattern pattern, Extent extent, StreamId stream, Completion completion) {
  const Fill fill = plan_fill(target, pattern, extent);
  if (extent.empty()) return;
  if (completion == Completion::synchronous) captures_.check_outside(stream);
  streams_.submit(stream, fill);
  if (fill.to != Side::device && completion == Completion::synchronous) streams_.drain(stream);
}

Side Transfers::locate(Rows rows, Extent extent) const {
  const std::uint64_t span = span_of(extent.depth, span_of(extent.height, extent.width, rows.pitch), rows.slice_pitch);
  const Allocation* allocation = memory_.find(rows.first);
  if (allocation == nullptr) {
    if (rows.first != 0 && !Memory::is_on_device(rows.first) && span < INT64_MAX) return Side::pageable;
  } else if (allocation->holds(rows.first, span)) {
    if (allocation->on_device()) return Side::device;
    return allocation->is_managed() ? Side::managed : Side::pinned;
  }
  throw Error(Status::invalid_value, fmt::format("no allocation holds the {} bytes at {:#x}", span, rows.first));
}

void copy_on_host(Rows target, Rows source, Extent extent) {
  for (std::uint64_t z = 0; z < extent.depth; ++z) {
    for (std::uint64_t y = 0; y < extent.height; ++y) {
      const auto row_of = [&](Rows rows) { return pointer_to(rows.first + z * rows.slice_pitch + y * rows.pitch); };
      std::memmove(row_of(target), row_of(source), extent.width);
    }
  }
}

}  // namespace warpline::driver
