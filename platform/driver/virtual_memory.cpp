#include "warpline/driver/virtual_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "warpline/driver/error.h"
#include "warpline/driver/queues.h"

namespace warpline::driver {
namespace {

constexpr std::uint64_t kLargest = std::uint64_t{1} << 45;

void check_granules(std::uint64_t bytes) {
  check(bytes != 0 && bytes % VirtualMemory::kGranule == 0, "the size is not a multiple of the granularity");
  check(bytes < kLargest, "the size is beyond the GPU's addresses", Status::out_of_memory);
}

/// Takes the host's addresses, with nothing behind them.
void* hold(Address address, std::uint64_t bytes, int placement) {
  return mmap(pointer_to(address), bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
}

/// The entry whose range holds `address`, or the end.
template <typename Ranges>
auto holding(Ranges& ranges, Address address) {
  const auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return ranges.end();
  const auto before = std::prev(after);
  return address - before->first < before->second.bytes ? before : ranges.end();
}

}  // namespace

Address VirtualMemory::reserve(std::uint64_t bytes, std::uint64_t alignment) {
  check_granules(bytes);
  check((alignment == 0 || std::has_single_bit(alignment)) && alignment < kLargest, "the alignment is wrong");
  const Address address = memory_.take_bare_addresses(bytes, std::max(alignment, kGranule));
  check(hold(address, bytes, MAP_FIXED_NOREPLACE) == pointer_to(address), "the host cannot give the addresses",
        Status::out_of_memory);
  reservations_[address] = {bytes, {pointer_to(address), [bytes](void* first) { munmap(first, bytes); }}};
  return address;
}

void VirtualMemory::free(Address address, std::uint64_t bytes) {
  const auto found = reservations_.find(address);
  check(found != reservations_.end() && found->second.bytes == bytes && is_unmapped(address, bytes),
        "the range is not a whole reservation, or part of it is mapped");
  reservations_.erase(found);
  memory_.give_back_bare_addresses(address, bytes);
}

std::uint64_t VirtualMemory::create(std::uint64_t bytes) {
  check_granules(bytes);
  const std::shared_ptr<const int> file(new int(memfd_create("warpline", MFD_CLOEXEC)), [](const int* descriptor) {
    close(*descriptor);
    delete descriptor;
  });
  check(ftruncate(*file, static_cast<off_t>(bytes)) == 0, "the host cannot give the memory", Status::out_of_memory);
  backings_[++last_handle_] = {memory_.take_block(bytes), file};
  return last_handle_;
}

std::uint64_t VirtualMemory::retain(Address address) {
  const std::uint64_t handle = mapping_holding(address)->second.handle;
  ++backings_.at(handle).references;
  return handle;
}

void VirtualMemory::release(std::uint64_t handle) {
  check(exists(handle), "no memory has this handle");
  --backings_.at(handle).references;
  drop_if_unused(handle);
}

bool VirtualMemory::exists(std::uint64_t handle) const {
  return backings_.contains(handle) && backings_.at(handle).references != 0;
}

void VirtualMemory::map(Address address, std::uint64_t bytes, std::uint64_t handle) {
  check_granules(bytes);
  check(exists(handle) && bytes <= backings_.at(handle).block.bytes, "the handle has no memory of this size");
  check(address % kGranule == 0 && is_reserved(address, bytes) && is_unmapped(address, bytes),
        "the range is not reserved, or is mapped already");
  Backing& backing = backings_.at(handle);
  check(
      mmap(pointer_to(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, *backing.file, 0) != MAP_FAILED,
      "the host cannot map the memory", Status::out_of_memory);
  ++backing.mappings;
  mappings_[address] = {bytes, handle};
}

void VirtualMemory::unmap(Address address, std::uint64_t bytes) {
  queues_.drain_all();
  for (auto [mapping, last] = whole_mappings(address, bytes); mapping != last; mapping = mappings_.erase(mapping)) {
    --backings_.at(mapping->second.handle).mappings;
    drop_if_unused(mapping->second.handle);
  }
  show_to_gpu();
  hold(address, bytes, MAP_FIXED);
}

void VirtualMemory::set_access(Address address, std::uint64_t bytes, Access access) {
  queues_.drain_all();
  for (auto [mapping, last] = whole_mappings(address, bytes); mapping != last; ++mapping) {
    mapping->second.access = access;
  }
  show_to_gpu();
}

VirtualMemory::Access VirtualMemory::access(Address address) { return mapping_holding(address)->second.access; }

bool VirtualMemory::is_reserved(Address address, std::uint64_t bytes) const {
  const auto found = holding(reservations_, address);
  return found != reservations_.end() && address + bytes <= found->first + found->second.bytes;
}

bool VirtualMemory::is_unmapped(Address address, std::uint64_t bytes) const {
  return holding(mappings_, address) == mappings_.end() &&
         mappings_.lower_bound(address) == mappings_.lower_bound(address + bytes);
}

VirtualMemory::Mappings::iterator VirtualMemory::mapping_holding(Address address) {
  const auto found = holding(mappings_, address);
  check(found != mappings_.end(), "the address is not mapped");
  return found;
}

std::pair<VirtualMemory::Mappings::iterator, VirtualMemory::Mappings::iterator> VirtualMemory::whole_mappings(
    Address address, std::uint64_t bytes) {
  const auto first = mappings_.find(address);
  auto last = first;
  std::uint64_t covered = 0;
  while (covered < bytes && last != mappings_.end() && last->first == address + covered)
    covered += last++->second.bytes;
  check(bytes != 0 && covered == bytes, "the range is not made of whole mappings");
  return {first, last};
}

void VirtualMemory::drop_if_unused(std::uint64_t handle) {
  const Backing& backing = backings_.at(handle);
  if (backing.references != 0 || backing.mappings != 0) return;
  memory_.give_back(backing.block);
  backings_.erase(handle);
}

void VirtualMemory::show_to_gpu() {
  std::map<Address, std::uint64_t> runs;
  for (const auto& [address, mapping] : mappings_) {
    if (mapping.access == Access::none) continue;
    const bool continues = !runs.empty() && runs.rbegin()->first + runs.rbegin()->second == address;
    runs[continues ? runs.rbegin()->first : address] += mapping.bytes;
  }
  const auto lacks = [](const auto& all, const auto& run) {
    return !all.contains(run.first) || all.at(run.first) != run.second;
  };
  for (const auto& run : runs_) {
    if (lacks(runs, run)) memory_.detach(run.first);
  }
  for (const auto& run : runs) {
    if (lacks(runs_, run)) memory_.attach(run.first, run.second);
  }
  runs_ = std::move(runs);
}

}  // namespace warpline::driver
