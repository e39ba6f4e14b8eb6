// Clusters RGBA pixels until no pixel moves. The centres are in constant memory, and the host updates them.
// Usage: kmeans [pixels]
#include <array>

#include "check.h"

constexpr int kClusters = 6, kMaxRounds = 5;

__constant__ uchar4 centres[kClusters];
__device__ int sums[kClusters][5];  // Four channels and a count.

__host__ __device__ int nearest(uchar4 pixel, const uchar4* among) {
  int best = 0, least = 1 << 30;
  for (int c = 0; c < kClusters; ++c) {
    const int distance =
        abs(pixel.x - among[c].x) + abs(pixel.y - among[c].y) + abs(pixel.z - among[c].z) + abs(pixel.w - among[c].w);
    if (distance < least) least = distance, best = c;
  }
  return best;
}

__global__ void assign(const uchar4* pixels, int n, unsigned char* labels, int* moved_blocks) {
  __shared__ int partial[kClusters * 5];
  if (threadIdx.x < kClusters * 5) partial[threadIdx.x] = 0;
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool moved = false;
  if (i < n) {
    const uchar4 pixel = pixels[i];
    const int label = nearest(pixel, centres), values[5] = {pixel.x, pixel.y, pixel.z, pixel.w, 1};
    moved = labels[i] != label;
    labels[i] = label;
    for (int k = 0; k < 5; ++k) atomicAdd(&partial[label * 5 + k], values[k]);
  }
  if (__syncthreads_or(moved) && threadIdx.x == 0) atomicAdd(moved_blocks, 1);
  if (threadIdx.x < kClusters * 5) atomicAdd(&sums[threadIdx.x / 5][threadIdx.x % 5], partial[threadIdx.x]);
}

using Sums = std::array<std::array<int, 5>, kClusters>;

void move_centres(const Sums& totals, std::vector<uchar4>& to) {
  for (int c = 0; c < kClusters; ++c) {
    const auto& [x, y, z, w, count] = totals[c];
    if (count > 0) to[c] = make_uchar4(x / count, y / count, z / count, w / count);
  }
}

int main(int argc, char** argv) {
  const int n = arg(argc, argv, 1, 15000) + kClusters;
  Random random;
  std::vector<uchar4> pixels(n);
  for (uchar4& p : pixels) p = {uint8_t(random.next()), uint8_t(random.below(256)), uint8_t(random.below(99)), 255};
  std::vector<unsigned char> want(n, kClusters);

  DeviceArray<uchar4> d_pixels(pixels);
  DeviceArray<unsigned char> labels(want);
  DeviceArray<int> moved_blocks(1);
  std::vector<uchar4> found(pixels.begin(), pixels.begin() + kClusters), expected = found;
  for (int round = 0; round < kMaxRounds; ++round) {
    Sums totals{}, want_totals{};
    CHECK(cudaMemcpyToSymbol(centres, found.data(), sizeof centres));
    CHECK(cudaMemcpyToSymbol(sums, &totals, sizeof totals));
    CHECK(cudaMemset(moved_blocks.data, 0, sizeof(int)));
    assign<<<ceil_div(n, 192), 192>>>(d_pixels.data, n, labels.data, moved_blocks.data);
    CHECK(cudaMemcpyFromSymbol(&totals, sums, sizeof totals));
    move_centres(totals, found);

    for (int i = 0; i < n; ++i) {
      want[i] = nearest(pixels[i], expected.data());
      const int values[5] = {pixels[i].x, pixels[i].y, pixels[i].z, pixels[i].w, 1};
      for (int k = 0; k < 5; ++k) want_totals[want[i]][k] += values[k];
    }
    move_centres(want_totals, expected);
    if (moved_blocks.to_host()[0] == 0) break;
  }
  return check(labels.to_host(), want);
}
