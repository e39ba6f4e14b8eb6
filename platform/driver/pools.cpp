#include "warpline/driver/pools.h"

#include <algorithm>

#include "warpline/driver/captures.h"
#include "warpline/driver/channel.h"
#include "warpline/driver/graph_memory.h"
#include "warpline/driver/streams.h"

namespace warpline::driver {

Pools::Pools(Channel& channel, Streams& streams, Captures& captures, Memory& memory, GraphMemory& graph_memory)
    : channel_(channel), streams_(streams), captures_(captures), memory_(memory), graph_memory_(graph_memory) {
  memory.enroll(*this);
  destroy(strays_);
}

PoolId Pools::create(std::uint64_t most_bytes) { return pools_.add({.most_bytes = most_bytes}); }

void Pools::destroy(PoolId id) {
  check(id != default_, "the default pool cannot be destroyed");
  Pool& pool = find(id);
  pool.destroyed = true;
  pool.release_threshold = 0;
  if (current_ == id) current_ = default_;
}

Pool& Pools::find(PoolId id) {
  Pool& pool = pools_.find(id);
  check(!pool.destroyed, "the pool has been destroyed");
  trim(pool, pool.release_threshold);
  return pool;
}

void Pools::make_current(PoolId id) {
  static_cast<void>(find(id));
  current_ = id;
}

Address Pools::allocate(PoolId id, std::uint64_t bytes, StreamId stream) {
  Pool& pool = pools_.find(id);
  check(!pool.destroyed, "the pool has been destroyed");
  if (bytes == 0) return 0;
  if (captures_.includes(stream)) {
    const Allocate node = graph_memory_.plan_allocation(bytes);
    streams_.submit(stream, node);
    return node.address;
  }
  captures_.check_unrepeatable_call();
  check(bytes <= pool.most_bytes - pool.used.now, "the pool has reached its size", Status::out_of_memory);
  PacketRing& ring = streams_.ring_for_work(stream);
  const Block block = take_block(pool, bytes, ring);
  const Address address = memory_.reserve(bytes, *this);
  memory_.map(address, block);
  pool.used.raise(bytes);
  loans_[address] = {&pool, &ring};
  return address;
}

void Pools::free(Address address, StreamId stream) {
  if (address == 0) return;
  if (captures_.includes(stream) || graph_memory_.owns(address)) {
    return streams_.submit(stream, graph_memory_.plan_free(address));
  }
  PacketRing& ring = streams_.ring_for_work(stream);
  const Allocation* allocation = memory_.find(address);
  check(allocation == nullptr || !allocation->is_managed(), "managed memory has no stream order",
        Status::not_supported);
  check(allocation != nullptr && allocation->address == address && allocation->kind == MemoryKind::device,
        "no allocation of device memory starts there");
  free_in_order(address, ring);
}

void Pools::free_in_order(Address address, PacketRing& ring) {
  channel_.submit(ring, wl_unmap_packet(address));
  retire(address, Mark::end_of(ring));
}

Block Pools::take_block(Pool& pool, std::uint64_t bytes, const PacketRing& ring) {
  const auto is_usable = [&](const auto& entry) {
    return entry.second.freed.ring == &ring || entry.second.freed.has_passed();
  };
  const auto too_large = pool.spares.upper_bound(std::max({bytes, bytes * 2, kKiB}));
  if (const auto spare = std::find_if(pool.spares.lower_bound(bytes), too_large, is_usable); spare != too_large) {
    return pool.spares.extract(spare).mapped().block;
  }
  give_back_blocks(false);
  const Block block = memory_.take_block(bytes);
  pool.reserved.raise(block.bytes);
  return block;
}

void Pools::retire(Address address, Mark when) {
  const Allocation& allocation = *memory_.find(address);
  const auto loan = loans_.extract(address);
  Pool& pool = loan ? *loan.mapped().pool : pools_.find(strays_);
  if (loan) {
    pool.used.lower(allocation.bytes);
  } else {
    pool.reserved.raise(allocation.block.bytes);
  }
  pool.spares.emplace(allocation.block.bytes, Pool::Spare{allocation.block, when});
  memory_.forget(address);
}

void Pools::trim(Pool& pool, std::uint64_t bytes_to_keep) {
  std::erase_if(pool.spares, [&](const auto& entry) {
    const Pool::Spare& spare = entry.second;
    if (pool.reserved.now - spare.block.bytes < bytes_to_keep || !spare.freed.has_passed()) return false;
    memory_.give_back(spare.block);
    pool.reserved.lower(spare.block.bytes);
    return true;
  });
}

// While its stream is busy, the block may still be in use there under an earlier address.
void Pools::take_back(Address address) {
  PacketRing& ring = *loans_.at(address).ring;
  if (!Mark::end_of(ring).has_passed()) return free_in_order(address, ring);
  memory_.unmap(address);
  retire(address, {});
}

bool Pools::has_spare_blocks() {
  return std::ranges::any_of(pools_, [](const auto& entry) { return !entry.second.spares.empty(); });
}

void Pools::give_back_blocks(bool all) {
  for (auto& entry : pools_) trim(entry.second, all ? 0 : entry.second.release_threshold);
}

}  // namespace warpline::driver
