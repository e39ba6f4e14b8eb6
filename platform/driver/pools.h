#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "warpline/driver/gauge.h"
#include "warpline/driver/memory.h"
#include "warpline/driver/rings.h"
#include "warpline/driver/table.h"

namespace warpline::driver {

class GraphMemory;
class Streams;

struct Pool {
  struct Spare {
    Block block;
    Mark freed;
  };

  std::uint64_t most_bytes = UINT64_MAX;
  std::uint64_t release_threshold = 0;  // It keeps this much reserved, even if nothing uses it.
  Gauge reserved = {};
  Gauge used = {};
  Hints hints = {};
  bool destroyed = false;
  std::multimap<std::uint64_t, Spare> spares = {};  // By size.
};

/// Allocation in stream order. A freed block serves its own stream at once, and any other when the free has happened.
/// It comes back at a new address, so that a use after free faults.
class Pools final : public Lender {
 public:
  Pools(Channel& channel, Streams& streams, Captures& captures, Memory& memory, GraphMemory& graph_memory);

  [[nodiscard]] PoolId create(std::uint64_t most_bytes = UINT64_MAX);
  /// What was allocated from it stays until it is freed.
  void destroy(PoolId id);
  [[nodiscard]] Pool& find(PoolId id);
  void trim(PoolId id, std::uint64_t bytes_to_keep) { trim(find(id), bytes_to_keep); }

  [[nodiscard]] PoolId default_pool() const { return default_; }
  [[nodiscard]] PoolId current() const { return current_; }
  void make_current(PoolId id);

  /// In a capture, both make nodes, and the memory is the graph's.
  [[nodiscard]] Address allocate(PoolId id, std::uint64_t bytes, StreamId stream);
  /// Takes any device memory of the program's.
  void free(Address address, StreamId stream);

 private:
  struct Loan {
    Pool* pool;
    PacketRing* ring;  // Of the stream that asked for it.
  };

  Block take_block(Pool& pool, std::uint64_t bytes, const PacketRing& ring);
  void free_in_order(Address address, PacketRing& ring);
  void retire(Address address, Mark when);
  void trim(Pool& pool, std::uint64_t bytes_to_keep);

  void take_back(Address address) override;
  [[nodiscard]] bool has_spare_blocks() override;
  void give_back_blocks(bool all) override;

  Channel& channel_;
  Streams& streams_;
  Captures& captures_;
  Memory& memory_;
  GraphMemory& graph_memory_;
  Table<PoolId, Pool> pools_{Status::invalid_value, "there is no such pool"};
  std::map<Address, Loan> loans_;
  PoolId default_ = create();
  PoolId current_ = default_;
  PoolId strays_ = create();  // Holds memory of no pool from its free until that has happened.
};

}  // namespace warpline::driver
