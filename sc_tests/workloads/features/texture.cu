// Turns an RGBA image about its centre with a blur along the motion: several bilinear fetches for each pixel.
// Usage: texture [side] [fetches per pixel]
#include <algorithm>

#include "../common.h"

constexpr int kTile = 16;

struct Motion {
  int side, taps;

  // Where a pixel was at a tap's moment.
  __host__ __device__ float2 source(int x, int y, int tap) const {
    const float half = side / 2.0f, dx = x + 0.5f - half, dy = y + 0.5f - half;
    const float sine = 0.5f + tap / 256.0f, cosine = 0.875f - tap / 512.0f;
    return {half + cosine * dx - sine * dy, half + sine * dx + cosine * dy};
  }
};

__global__ void rotate(Motion motion, cudaTextureObject_t image, uchar4* result) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= motion.side || y >= motion.side) return;
  float4 sum{};
  for (int tap = 0; tap < motion.taps; ++tap) {
    const float2 at = motion.source(x, y, tap);
    const float4 colour = tex2D<float4>(image, at.x, at.y);
    sum = {sum.x + colour.x, sum.y + colour.y, sum.z + colour.z, sum.w + colour.w};
  }
  const float scale = 255.0f / motion.taps;
  result[y * motion.side + x] =
      make_uchar4(sum.x * scale + 0.5f, sum.y * scale + 0.5f, sum.z * scale + 0.5f, sum.w * scale + 0.5f);
}

// By the textbook's formula, from which the hardware's 8-bit weights stray by under two levels.
bool is_close(const Motion& motion, const std::vector<unsigned char>& image, int pixel, const unsigned char* got) {
  const auto texel = [&](int x, int y) {
    return &image[4 * (std::clamp(y, 0, motion.side - 1) * motion.side + std::clamp(x, 0, motion.side - 1))];
  };
  float sums[4] = {};
  for (int tap = 0; tap < motion.taps; ++tap) {
    const float2 at = motion.source(pixel % motion.side, pixel / motion.side, tap);
    const int x = std::floor(at.x - 0.5f), y = std::floor(at.y - 0.5f);
    const float right = at.x - 0.5f - x, down = at.y - 0.5f - y;
    for (int channel = 0; channel < 4; ++channel) {
      const auto row = [&](int at_y) {
        return (1 - right) * texel(x, at_y)[channel] + right * texel(x + 1, at_y)[channel];
      };
      sums[channel] += (1 - down) * row(y) + down * row(y + 1);
    }
  }
  return std::equal(sums, sums + 4, got,
                    [&](float sum, int byte) { return std::fabs(sum / motion.taps - byte) < 2.5f; });
}

int main(int argc, char** argv) {
  const Motion motion{arg(argc, argv, 1, 128), arg(argc, argv, 2, 8)};
  const int pixels = motion.side * motion.side;
  std::vector<unsigned char> image(4 * size_t(pixels));
  Random random;
  for (unsigned char& channel : image) channel = random.below(256);

  cudaResourceDesc resource{cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
  const size_t pitch = 4 * motion.side;
  CHECK(cudaMallocArray(&resource.res.array.array, &format, motion.side, motion.side));
  CHECK(
      cudaMemcpy2DToArray(resource.res.array.array, 0, 0, image.data(), pitch, pitch, motion.side, cudaMemcpyDefault));
  cudaTextureDesc sampling{
      {cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear, cudaReadModeNormalizedFloat};
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  DeviceArray<uchar4> result(pixels);
  const int tiles = ceil_div(motion.side, kTile);
  rotate<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(motion, texture, result.data);
  CHECK(cudaGetLastError());

  // Checking every pixel would take longer than simulating it.
  const std::vector<uchar4> got = result.to_host();
  bool ok = true;
  for (int pixel = 0; pixel < pixels; pixel += 37) ok = ok && is_close(motion, image, pixel, &got[pixel].x);
  return verdict(ok);
}
