// Global alignment of two sequences by dynamic programming, one anti-diagonal of tiles for each launch.
// Usage: alignment [length]
#include <algorithm>

#include "check.h"

constexpr int kTile = 32, kGap = -2;

__constant__ signed char kScores[4][4] = {{3, -2, -1, -2}, {-2, 3, -2, -1}, {-1, -2, 3, -2}, {-2, -1, -2, 3}};

__global__ void fill_tiles(short* table, const char* a, const char* b, int width, int diagonal, int first_row) {
  __shared__ short tile[kTile + 1][kTile + 2];
  const int t = threadIdx.x, top = (first_row + blockIdx.x) * kTile, left = diagonal * kTile - top;
  short* corner = table + size_t(top) * width + left;
  if (t == 0) tile[0][0] = *corner;
  tile[0][t + 1] = corner[t + 1];
  tile[t + 1][0] = corner[(t + 1) * width];
  for (int step = 0; step < 2 * kTile - 1; ++step) {
    __syncwarp();
    const int column = step - t;
    if (column < 0 || column >= kTile) continue;
    const int paired = tile[t][column] + kScores[a[top + t]][b[left + column]];
    tile[t + 1][column + 1] = max(paired, max(tile[t][column + 1], tile[t + 1][column]) + kGap);
  }
  __syncwarp();
  for (int row = 1; row <= kTile; ++row) corner[row * width + t + 1] = tile[row][t + 1];
}

int main(int argc, char** argv) {
  const int tiles = ceil_div(std::min(arg(argc, argv, 1, 448), 8192), kTile), n = tiles * kTile, width = n + 1;
  Random random;
  std::vector<char> a(n), b(n);
  for (int i = 0; i < n; ++i) {
    a[i] = random.below(4);
    b[i] = random.below(4);
  }
  std::vector<short> table(size_t(width) * width);
  for (int i = 0; i <= n; ++i) table[i] = table[size_t(i) * width] = i * kGap;

  DeviceArray<char> d_a(a), d_b(b);
  DeviceArray<short> d_table(table);
  for (int diagonal = 0; diagonal < 2 * tiles - 1; ++diagonal) {
    const int first_row = std::max(0, diagonal - tiles + 1), rows = std::min(diagonal, tiles - 1) - first_row + 1;
    fill_tiles<<<rows, kTile>>>(d_table.data, d_a.data, d_b.data, width, diagonal, first_row);
  }
  CHECK(cudaGetLastError());

  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      short* cell = &table[size_t(i + 1) * width + j + 1];
      const int score = a[i] == b[j] ? 3 : (a[i] + b[j]) % 2 == 0 ? -1 : -2;
      *cell = std::max(cell[-width - 1] + score, std::max(cell[-width], cell[-1]) + kGap);
    }
  }
  return check(d_table.to_host(), table);
}
