// What a warp has executed and the SM has yet to time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "warpline/core/prefetch.h"
#include "warpline/isa/instruction.h"
#include "warpline/sm/traced_line.h"

namespace warpline {

/// What the warp does after a run's last instruction has issued.
enum class RunEnding : std::uint8_t { goes_on, meets, exits, meets_and_exits, not_known_yet };

/// Followed by a TracedLine for each line that its first instruction touches.
struct TracedRun {
  static constexpr unsigned kMostL1Passes = 127;

  const isa::Instruction* begin;
  std::uint32_t length : 29;
  RunEnding ending : 3;
  std::uint16_t lines : 9;
  std::uint16_t l1_passes : 7;
  std::uint8_t lanes;  // How many are on its path.
  std::uint8_t shared_passes;
};

inline constexpr std::size_t kTraceChunkBytes = 256;

struct alignas(kTraceChunkBytes) TraceChunk {
  std::array<std::byte, kTraceChunkBytes - sizeof(void*)> entries;
  TraceChunk* next = nullptr;
};

/// Hands out the chunk that was read last, which is the likeliest to be in the host's cache.
class TracePool {
 public:
  TraceChunk* take() {
    if (spare_.empty()) [[unlikely]] {
      grow();
    }
    TraceChunk* chunk = spare_.back();
    spare_.pop_back();
    return chunk;
  }
  void give_back(TraceChunk* chunk) { spare_.push_back(chunk); }

 private:
  using Slab = std::array<TraceChunk, 64>;

  void grow() {
    for (TraceChunk& chunk : *slabs_.emplace_back(std::make_unique_for_overwrite<Slab>())) give_back(&chunk);
  }

  std::vector<TraceChunk*> spare_;
  std::vector<std::unique_ptr<Slab>> slabs_;
};

/// A FIFO of runs and lines in a chain of chunks. Both ends move to the next chunk when the largest part would not
/// fit.
class Trace {
 public:
  [[nodiscard]] bool empty() const { return entries_ == 0; }
  [[nodiscard]] unsigned size() const { return entries_; }

  void open(TracePool& pool) { read_ = write_ = pool.take()->entries.data(); }
  void close(TracePool& pool) {
    for (TraceChunk* chunk = chunk_of(read_); chunk != chunk_of(write_); chunk = chunk->next) pool.give_back(chunk);
    pool.give_back(chunk_of(write_));
    entries_ = 0;
  }

  /// The reference is valid until the run is taken.
  TracedRun& put(const TracedRun& run, TracePool& pool) {
    ++entries_;
    return write(run, pool);
  }

  void put(const TracedLine& line, TracePool& pool) {
    ++entries_;
    if (!write(PackedLine(line), pool).tells_bytes()) write(line.bytes, pool);
  }

  [[nodiscard]] const TracedRun& next_run() const { return peek<TracedRun>(); }

  TracedRun take_run(TracePool& pool) {
    --entries_;
    return read<TracedRun>(pool);
  }

  TracedLine take_line(unsigned line_bytes, TracePool& pool) {
    --entries_;
    const auto packed = read<PackedLine>(pool);
    TracedLine line = packed.unpacked(line_bytes);
    if (!packed.tells_bytes()) line.bytes = read<LineBytes>(pool);
    return line;
  }

  void prefetch() const {
    prefetch_host(read_);
    prefetch_host(read_ + 64);
  }

 private:
  static constexpr std::size_t kLargestPart = sizeof(TracedRun);

  template <typename Part>
  Part& write(const Part& part, TracePool& pool) {
    static_assert(sizeof part <= kLargestPart);
    Part* placed = new (write_) Part(part);
    write_ += sizeof part;
    if (is_at_end(write_)) write_ = (chunk_of(placed)->next = pool.take())->entries.data();
    return *placed;
  }

  template <typename Part>
  [[nodiscard]] const Part& peek() const {
    return *std::launder(reinterpret_cast<const Part*>(read_));
  }

  template <typename Part>
  Part read(TracePool& pool) {
    const Part part = peek<Part>();
    TraceChunk* const chunk = chunk_of(read_);
    read_ += sizeof part;
    if (is_at_end(read_)) {
      read_ = chunk->next->entries.data();
      pool.give_back(chunk);
    }
    prefetch_host(chunk_of(read_ + 64) != chunk ? static_cast<const void*>(chunk->next) : read_ + 64);
    return part;
  }

  static TraceChunk* chunk_of(const void* position) {
    return reinterpret_cast<TraceChunk*>(reinterpret_cast<std::uintptr_t>(position) & ~(kTraceChunkBytes - 1));
  }
  static bool is_at_end(const std::byte* position) {
    return reinterpret_cast<std::uintptr_t>(position) % kTraceChunkBytes > sizeof(TraceChunk::entries) - kLargestPart;
  }

  std::byte* read_ = nullptr;
  std::byte* write_ = nullptr;
  std::uint16_t entries_ = 0;
};

}  // namespace warpline
