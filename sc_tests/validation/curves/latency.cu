// The latency of dependent loads by one thread.
// Usage: latency CURVE [--effort N] [row prefix...]
#include <numeric>

#include "shorten.h"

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

/// Points each of the steps from `first` at the next.
template <typename Chain>
__global__ void link_steps(Chain chain, size_t first, size_t count) {
  const size_t i = first + global_thread();
  if (global_thread() < count) *reinterpret_cast<uint64_t*>(chain.at(i)) = chain.at(i + 1);
}

/// The whole block warms the caches with one lap in nearly the ring's order, which one thread would take seconds over.
template <Load kLoad>
__device__ void warm_and_chase(const Ring& ring, int steps, size_t skipped = 0) {
  uint64_t seen = 0;
  for (size_t i = skipped + threadIdx.x; i < ring.count; i += blockDim.x) seen ^= follow<kLoad>(ring.at(i));
  keep(seen);
  __syncthreads();
  if (threadIdx.x == 0) time_steps(ring.at(0), steps, [](uint64_t at) { return follow<kLoad>(at); });
}

template <Load kLoad>
__global__ void chase(Ring ring, int steps, size_t skipped) {
  warm_and_chase<kLoad>(ring, steps, skipped);
}

__global__ void chase_from_sm(Ring ring, int steps, unsigned sm) {
  if (sm_number() == sm) warm_and_chase<Load::l2_only>(ring, steps);
}

Ring linked_ring(char* base, size_t count, size_t spacing, size_t steps = SIZE_MAX) {
  const Ring ring(base, count, spacing);
  const size_t linked = effort ? std::min(count, steps) : count;
  link_steps<<<ceil_div(linked, 256), 256>>>(ring, 0, linked);
  return ring;
}

/// How many of a lap's last loads leave the caches as the whole lap does.
size_t loads_that_matter(size_t count, size_t spacing) {
  const size_t enough = shortened(l2_bytes() * 3 / 2, count * spacing);
  return enough == count * spacing ? count : std::min(count, enough / kLine);
}

template <typename Kernel>
void prefer_l1(Kernel kernel) {
  CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxL1));
}

template <Load kLoad>
double cycles_per_load(const Ring& ring, int steps) {
  prefer_l1(chase<kLoad>);
  chase<kLoad><<<1, 256>>>(ring, steps, ring.count - loads_that_matter(ring.count, ring.spacing));
  return cycles() / steps;
}

template <Load kLoad>
void footprint_rows(const char* name, size_t spacing, const std::vector<size_t>& footprints) {
  for (const size_t bytes : footprints) {
    const auto measure = [&] {
      const DeviceArray<char> memory(bytes);
      const size_t steps = shortened(bytes < kMiB ? 16384 : 4096, 16384);
      return cycles_per_load<kLoad>(linked_ring(memory.data, bytes / spacing, spacing, steps), steps);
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

/// Laps through `count` places in one random order. Each lap takes the next of a place's first `words` words.
struct RandomChain {
  char* base;
  unsigned count, spacing, words;

  __device__ uint64_t at(size_t step) const {
    const int bits = 32 - __clz(count);
    const unsigned mask = (1U << bits) - 1;
    unsigned place = step % count;
    do {  // Each round permutes the numbers of that many bits.
      for (const unsigned odd : {0x9e3779b1U, 0x85ebca6bU, 0xc2b2ae35U}) {
        place = (place * odd + 1) & mask;
        place ^= place >> (bits + 1) / 2;
      }
    } while (place >= count);
    return reinterpret_cast<uint64_t>(base + size_t{place} * spacing + step / count % words * sizeof(uint64_t));
  }
};

/// All threads share the `warm` steps before `first`. Then `threads` of them follow the chain: `lead` steps untimed.
__global__ void chase_randomly(RandomChain chain, size_t first, size_t warm, int lead, int steps, int threads) {
  uint64_t seen = 0;
  for (size_t done = first - warm; done < first; done += blockDim.x) {
    if (done + threadIdx.x < first) seen ^= follow<Load::cached>(chain.at(done + threadIdx.x));
    __syncthreads();
  }
  keep(seen);
  __syncthreads();
  if (threadIdx.x >= threads) return;
  uint64_t at = chain.at(first);
  for (int i = 0; i < lead; ++i) at = follow<Load::cached>(at);
  time_steps(at, steps, [](uint64_t at) { return follow<Load::cached>(at); });
}

double random_chain_cycles(double bytes, unsigned spacing, unsigned words, int threads) {
  const size_t count = std::lround(bytes / spacing), period = count * words;
  // Which sets overflow depends on where the chain starts, so it always starts a large page.
  const DeviceArray<char> memory(count * spacing + 2 * kMiB);
  char* const page = memory.data + -reinterpret_cast<uintptr_t>(memory.data) % (2 * kMiB);
  const RandomChain chain{page, unsigned(count), spacing, words};
  // A short run times a sector's last word, so that up to three laps before it have fetched that sector.
  const size_t first = period + 3 * count, usual_steps = shortened(4096, std::max<size_t>(count, 1'000'000));
  const bool few = !effort || count <= usual_steps;
  const size_t laps = std::clamp<size_t>(256 * kKiB * effort / count, 1, 3), last = loads_that_matter(count, spacing);
  const size_t warm = few ? period : last < count ? last : laps * count;
  const size_t lead = few ? count : 0, steps = few ? (usual_steps / count + 3) / 4 * 4 * count : usual_steps;
  const size_t linked = std::min(period, lead + steps);
  link_steps<<<ceil_div(linked, 256), 256>>>(chain, first, linked);
  prefer_l1(chase_randomly);
  // An SM holds as many such blocks as of one thread, so their reserved shared memory takes as much from the L1.
  chase_randomly<<<1, 64>>>(chain, first, warm, lead, steps, threads);
  return cycles() / steps;
}

void published_latency() {
  const std::vector<size_t> usual = sizes(8 * kKiB, 128 * kMiB, 4);
  for (const double kib : along(usual, kKiB, "A")) {
    row([&] { return random_chain_cycles(kib * kKiB, kLine, kLine / sizeof(uint64_t), 1); }, "A", kib);
  }
  for (const double kib : along(sizes(8 * kKiB, 128 * kMiB), kKiB, "B")) {
    row([&] { return random_chain_cycles(kib * kKiB, 64, 1, 64); }, "B", kib);
  }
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

double constant_cycles(size_t bytes) {
  std::vector<unsigned> next(bytes / sizeof(unsigned));
  for (size_t i = 0; i < next.size(); ++i) next[i] = (i + kConstantLineWords) % next.size();
  CHECK(cudaMemcpyToSymbol(next_word, next.data(), bytes));
  chase_constant<<<1, 1>>>();
  return cycles() / kConstantSteps;
}

void constant_latency() {
  for (const size_t bytes : sizes(512, sizeof next_word, 4)) row([&] { return constant_cycles(bytes); }, bytes);
}

/// The largest multiple of `step`, below `too_large`, whose latency is within 5% of the smallest's.
template <typename Latency>
size_t largest_that_hits(size_t step, size_t too_large, Latency latency) {
  const double hit = latency(step);
  size_t fits = step;
  while (too_large - fits > step) {
    const size_t middle = (fits + too_large) / 2 / step * step;
    (latency(middle) < 1.05 * hit ? fits : too_large) = middle;
  }
  return fits;
}

/// Loads words that are `stride` apart, each after the last has come. The words are zeros.
__global__ void load_in_order(const char* zeros, int stride, int steps) {
  time_steps(zeros, steps, [=](const char* at) { return at + stride + __ldcg(at); });
}

/// The smallest stride at which every first load misses the L2.
size_t l2_fetch_bytes() {
  constexpr int kSteps = 1024;
  const DeviceArray<char> zeros(kSteps * kLine + 2 * l2_bytes());
  CHECK(cudaMemset(zeros.data, 0, zeros.size));
  const auto cold_cycles = [&](int stride) {
    read_a_lap(zeros.data, zeros.size);
    load_in_order<<<1, 1>>>(zeros.data, stride, kSteps);
    return cycles();
  };
  const double all_miss = cold_cycles(kLine);
  size_t stride = 32;
  while (stride < kLine && cold_cycles(stride) < 0.87 * all_miss) stride *= 2;
  return stride;
}

void cache_sizes() {
  const auto global_cycles = [](size_t bytes) { return random_chain_cycles(bytes, kLine, 1, 1); };
  row([&] { return largest_that_hits(kKiB, 512 * kKiB, global_cycles); }, "l1_usable_size");
  row([&] { return largest_that_hits(64, sizeof next_word + 64, constant_cycles); }, "constant_l1_size");
  row(l2_fetch_bytes, "l2_fetch_granularity");
}

int main(int argc, char** argv) {
  const char* by_footprint = "load,spacing_bytes,footprint_kib,cycles_per_load";
  return print_curve(argc, argv,
                     {{"latency_vs_footprint", by_footprint, latency_vs_footprint},
                      {"published_latency", "variant,footprint_kib,cycles_per_load", published_latency},
                      {"cache_sizes", "quantity,bytes", cache_sizes},
                      {"latency_vs_pages", by_footprint, latency_vs_pages},
                      {"l2_latency_by_sm", "sm,cycles_per_load", l2_latency_by_sm},
                      {"l2_latency_by_address", "load,offset_bytes,cycles_per_load", l2_latency_by_address},
                      {"constant_latency", "footprint_bytes,cycles_per_load", constant_latency}});
}
