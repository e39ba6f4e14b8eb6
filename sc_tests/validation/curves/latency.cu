// The latency of dependent loads by one thread.
// Usage: latency CURVE [row prefix]
#include <numeric>

#include "curve.h"

constexpr size_t kLine = 128;

/// A cycle through `count` places, in hops of about 0.618 of the way round, so that no two hops land close together.
struct Ring {
  char* base;
  size_t count, spacing, hop;

  Ring(char* base, size_t count, size_t spacing) : base(base), count(count), spacing(spacing), hop(0.618 * count) {
    while (std::gcd(hop, count) != 1) ++hop;
  }
  __device__ uint64_t at(size_t i) const { return reinterpret_cast<uint64_t>(base + i * hop % count * spacing); }
};

enum class Load { cached, l2_only, read_only, atomic };

template <Load kLoad>
__device__ uint64_t follow(uint64_t at) {
  if (kLoad == Load::cached) asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(at));
  if (kLoad == Load::l2_only) asm volatile("ld.global.cg.u64 %0, [%0];" : "+l"(at));
  if (kLoad == Load::read_only) asm volatile("ld.global.nc.u64 %0, [%0];" : "+l"(at));
  if (kLoad == Load::atomic) asm volatile("atom.global.add.u64 %0, [%0], 0;" : "+l"(at));
  return at;
}

template <typename T, typename Step>
__device__ void time_steps(T value, int steps, Step step) {
  keep(value);
  const long long start = clock64();
#pragma unroll 32
  for (int i = 0; i < steps; ++i) value = step(value);
  keep(value);
  timed_cycles = clock64() - start;
}

__global__ void link_ring(Ring ring) {
  if (global_thread() < ring.count)
    *reinterpret_cast<uint64_t*>(ring.at(global_thread())) = ring.at(global_thread() + 1);
}

/// The whole block warms the caches with one lap in nearly the ring's order, which one thread would take seconds over.
template <Load kLoad>
__device__ void warm_and_chase(const Ring& ring, int steps) {
  uint64_t seen = 0;
  for (size_t i = threadIdx.x; i < ring.count; i += blockDim.x) seen ^= follow<kLoad>(ring.at(i));
  keep(seen);
  __syncthreads();
  if (threadIdx.x == 0) time_steps(ring.at(0), steps, [](uint64_t at) { return follow<kLoad>(at); });
}

template <Load kLoad>
__global__ void chase(Ring ring, int steps) {
  warm_and_chase<kLoad>(ring, steps);
}

__global__ void chase_from_sm(Ring ring, int steps, unsigned sm) {
  if (sm_number() == sm) warm_and_chase<Load::l2_only>(ring, steps);
}

Ring linked_ring(char* base, size_t count, size_t spacing) {
  const Ring ring(base, count, spacing);
  link_ring<<<ceil_div(count, 256), 256>>>(ring);
  return ring;
}

template <Load kLoad>
double cycles_per_load(const Ring& ring, int steps) {
  CHECK(cudaFuncSetAttribute(chase<kLoad>, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxL1));
  chase<kLoad><<<1, 256>>>(ring, steps);
  return cycles() / steps;
}

template <Load kLoad>
void footprint_rows(const char* name, size_t spacing, const std::vector<size_t>& footprints) {
  for (const size_t bytes : footprints) {
    const auto measure = [&] {
      const DeviceArray<char> memory(bytes);
      return cycles_per_load<kLoad>(linked_ring(memory.data, bytes / spacing, spacing), 16384);
    };
    row(measure, name, spacing, bytes / kKiB);
  }
}

void latency_vs_footprint() {
  footprint_rows<Load::cached>("ca", kLine, sizes(8 * kKiB, 256 * kMiB, 8));
  footprint_rows<Load::cached>("ca", 32, sizes(64 * kKiB, 128 * kMiB, 2));
  footprint_rows<Load::read_only>("nc", kLine, sizes(16 * kKiB, kMiB, 2));
  footprint_rows<Load::l2_only>("cg", kLine, sizes(16 * kKiB, 256 * kMiB, 2));
  footprint_rows<Load::atomic>("atomic", kLine, sizes(kMiB, 256 * kMiB, 2));
}

/// So few lines are touched that all stay in L2, and only address translation adds to the latency.
void latency_vs_pages() {
  size_t free_bytes = 0, total_bytes = 0;
  CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
  for (const size_t spacing : {64 * kKiB, 2 * kMiB, 32 * kMiB}) {
    std::vector<size_t> footprints = sizes(4 * spacing, std::min(16384 * spacing, 32768 * kMiB), 2);
    while (footprints.back() > free_bytes / 2) footprints.pop_back();
    footprint_rows<Load::l2_only>("cg", spacing, footprints);
  }
}

void l2_latency_by_sm() {
  const DeviceArray<char> memory(256 * kKiB);
  const Ring ring = linked_ring(memory.data, memory.size / kLine, kLine);
  const int shared_bytes = limit_blocks_per_sm(chase_from_sm, 1);
  for (int sm = 0; sm < sm_count(); ++sm) {
    const auto measure = [&] {
      chase_from_sm<<<4 * sm_count(), 256, shared_bytes>>>(ring, ring.count, sm);
      return cycles() / ring.count;
    };
    row(measure, sm);
  }
}

/// An atomic goes to the line's own slice, where a load may be served by a nearer copy.
void l2_latency_by_address() {
  const DeviceArray<char> memory(2 * kMiB);
  for (size_t offset = 0; offset < memory.size; offset += offset < 16 * kKiB ? kLine : 16 * kKiB) {
    const Ring ring = linked_ring(memory.data + offset, 1, kLine);
    row([&] { return cycles_per_load<Load::l2_only>(ring, 256); }, "cg", offset);
    row([&] { return cycles_per_load<Load::atomic>(ring, 256); }, "atomic", offset);
  }
}

constexpr int kConstantWords = 16384, kConstantLineWords = 16, kConstantSteps = 4096;

__constant__ unsigned next_word[kConstantWords];

__global__ void chase_constant() {
  for (int run = 0; run < 2; ++run) time_steps(threadIdx.x, kConstantSteps, [](unsigned at) { return next_word[at]; });
}

void constant_latency() {
  for (const size_t bytes : sizes(512, sizeof next_word, 4)) {
    const auto measure = [&] {
      std::vector<unsigned> next(bytes / sizeof(unsigned));
      for (size_t i = 0; i < next.size(); ++i) next[i] = (i + kConstantLineWords) % next.size();
      CHECK(cudaMemcpyToSymbol(next_word, next.data(), bytes));
      chase_constant<<<1, 1>>>();
      return cycles() / kConstantSteps;
    };
    row(measure, bytes);
  }
}

int main(int argc, char** argv) {
  const char* by_footprint = "load,spacing_bytes,footprint_kib,cycles_per_load";
  return print_curve(argc, argv,
                     {{"latency_vs_footprint", by_footprint, latency_vs_footprint},
                      {"latency_vs_pages", by_footprint, latency_vs_pages},
                      {"l2_latency_by_sm", "sm,cycles_per_load", l2_latency_by_sm},
                      {"l2_latency_by_address", "load,offset_bytes,cycles_per_load", l2_latency_by_address},
                      {"constant_latency", "footprint_bytes,cycles_per_load", constant_latency}});
}
