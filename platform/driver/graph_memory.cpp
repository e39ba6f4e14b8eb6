#include "warpline/driver/graph_memory.h"

#include <algorithm>

namespace warpline::driver {

Allocate GraphMemory::plan_allocation(std::uint64_t bytes) {
  check(bytes != 0, "a graph cannot allocate 0 bytes");
  const Address address = memory_.reserve(bytes, *this);
  const Entry& entry = allocations_[address] = {std::make_shared<Address>(address)};
  return {address, bytes, entry.claim};
}

Free GraphMemory::plan_free(Address address) {
  check(owns(address), "a graph can free only what a graph allocated");
  return {address, allocations_.at(address).claim};
}

void GraphMemory::back(Address address) {
  if (allocations_.at(address).block) return;
  const Block block = memory_.take_block(memory_.find(address)->bytes);
  memory_.map(address, block);
  allocations_.at(address).block = block;
  reserved_.raise(block.bytes);
  static_cast<void>(used());
}

void GraphMemory::prepare(const Allocate& allocate) {
  back(allocate.address);
  allocations_.at(allocate.address).state = State::launching;
}

void GraphMemory::prepare(const Free& free) const {
  check(allocations_.at(free.address).state != State::idle, "the memory is not allocated at present");
}

void GraphMemory::freed(Address address, Mark when) {
  Entry& entry = allocations_.at(address);
  entry.state = State::idle;
  entry.last_free = when;
}

Gauge& GraphMemory::used() {
  used_.now = 0;
  for (const auto& each : allocations_) {
    const Entry& entry = each.second;
    if (entry.block && !(entry.is_spare() && entry.is_orphan())) used_.raise(entry.block->bytes);
  }
  return used_;
}

void GraphMemory::take_back(Address address) {
  prepare(plan_free(address));
  freed(address, {});
}

bool GraphMemory::has_spare_blocks() {
  return std::ranges::any_of(allocations_,
                             [](const auto& each) { return each.second.block && each.second.is_spare(); });
}

void GraphMemory::give_back_blocks(bool all) {
  if (!all) return;
  for (auto each = allocations_.begin(); each != allocations_.end();) {
    const Address address = each->first;
    Entry& entry = (each++)->second;
    if (!entry.is_spare() || !entry.last_free.has_passed()) continue;
    if (entry.block) {
      memory_.unmap(address);
      memory_.give_back(*entry.block);
      reserved_.lower(entry.block->bytes);
      entry.block.reset();
    }
    if (entry.is_orphan()) {
      memory_.forget(address);
      allocations_.erase(address);
    }
  }
}

}  // namespace warpline::driver
