// What the caches keep of a kernel's stores.
// Usage: caches CASE [size]
#include "case.h"

constexpr int kLineWords = 32, kSectorWords = 8;

__device__ void store_word(unsigned* address, unsigned word) {
  asm volatile("st.global.u32 [%0], %1;" : : "l"(address), "r"(word) : "memory");
}

__device__ unsigned load_word(const unsigned* address) {
  unsigned word;
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
  return word;
}

/// A warp has one line. Its first `lanes` store pieces of it, one after another, and then the warp loads all of it.
__global__ void store_pieces(unsigned* lines, int lanes, int pieces, unsigned* loaded) {
  unsigned* line = lines + blockIdx.x * kLineWords;
#pragma unroll 1
  for (int piece = 0; piece < pieces; ++piece) {
    if (threadIdx.x < lanes) store_word(line + piece * lanes + threadIdx.x, 1);
    __nanosleep(2000);  // Nothing is still on its way at the next access.
  }
  __syncwarp();
  loaded[global_thread()] = load_word(line + threadIdx.x);
}

template <int kLanes>
bool store_then_load(int pieces) {
  constexpr int kLines = 1024;
  pieces = std::min(pieces, kLineWords / kLanes);
  const RandomArray<unsigned> lines(kLines * kLineWords);
  const DeviceArray<unsigned> loaded(lines.size);
  store_pieces<<<kLines, kLineWords>>>(lines.data, kLanes, pieces, loaded.data);
  return sample_matches(loaded, 0, [&](size_t i) { return int(i % kLineWords) < kLanes * pieces ? 1 : lines[i]; });
}

constexpr int kBlocks = 64, kBlock = 1024, kThreads = kBlocks * kBlock;

/// The loads bypass the L1, and take the newest words first.
template <bool kReadBack>
__global__ void write_array(unsigned* words, int rounds) {
  unsigned* mine = words + global_thread();
  for (int round = 0; round < rounds; ++round) mine[round * kThreads] = 1;
  if (!kReadBack) return;
  unsigned sum = 0;
  for (int round = rounds - 1; round >= 0; --round) sum += __ldcg(&mine[round * kThreads]);
  if (sum != rounds) __trap();
}

/// What DRAM has not been sent when the kernel ends is still dirty in the L2.
template <bool kReadBack>
bool write_mebibytes(int size) {
  const DeviceArray<unsigned> words(size * kMiB / sizeof(unsigned));
  write_array<kReadBack><<<kBlocks, kBlock>>>(words.data, words.size / kThreads);
  return sample_matches(words, 0, [](size_t) { return 1; });
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"store_words", store_then_load<1>, 8},
                   {"store_sectors", store_then_load<kSectorWords>, 4},
                   {"write", write_mebibytes<false>, 16},
                   {"write_then_read", write_mebibytes<true>, 16}});
}
