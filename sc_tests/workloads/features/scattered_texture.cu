// Each thread adds up texels from all over a table.
// Usage: scattered_texture [threads] [accesses per thread] [words in the table] [texels per fetch: 1, or 4 filtered]
#include "scatter.h"

constexpr int kWidth = 512;  // Of the table as an image.

__global__ void scattered_texture(Scatter scatter, cudaTextureObject_t table, unsigned* sums) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= scatter.threads) return;
  unsigned sum = 0;
  for (int access = 0; access < scatter.accesses; ++access) {
    sum += tex1Dfetch<unsigned>(table, scatter.index(thread, access));
  }
  sums[thread] = sum;
}

// Each fetch is at the corner that a texel shares with those to its left and above.
__global__ void scattered_bilinear(Scatter scatter, cudaTextureObject_t table, float* sums) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= scatter.threads) return;
  float sum = 0;
  for (int access = 0; access < scatter.accesses; ++access) {
    const unsigned index = scatter.index(thread, access);
    sum += tex2D<float>(table, index % kWidth, index / kWidth);
  }
  sums[thread] = sum;
}

bool fetch_words(const Scatter& scatter) {
  const std::vector<unsigned> values = scatter.table();
  DeviceArray<unsigned> table(values), sums(scatter.threads);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {table.data, cudaCreateChannelDesc<unsigned>(), values.size() * sizeof(unsigned)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  scattered_texture<<<scatter.blocks(), Scatter::kBlock>>>(scatter, texture, sums.data);
  CHECK(cudaGetLastError());
  return matches(sums.to_host(), scatter.sums_of(values));
}

bool filter_floats(const Scatter& scatter) {
  // Small multiples of four keep every mean and every sum exact.
  const int height = ceil_div(scatter.words, kWidth);
  std::vector<float> image(kWidth * height);
  Random random;
  for (float& texel : image) texel = 4 * random.below(256);
  std::vector<unsigned> means(scatter.words);
  for (int index = 0; index < scatter.words; ++index) {
    const int left = index % kWidth == 0 ? 0 : 1, up = index < kWidth ? 0 : kWidth;
    means[index] = (image[index] + image[index - left] + image[index - up] + image[index - left - up]) / 4;
  }

  cudaResourceDesc resource{cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  const size_t pitch = kWidth * sizeof(float);
  CHECK(cudaMallocArray(&resource.res.array.array, &format, kWidth, height));
  CHECK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, image.data(), pitch, pitch, height, cudaMemcpyDefault));
  cudaTextureDesc sampling{};
  sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  DeviceArray<float> sums(scatter.threads);
  scattered_bilinear<<<scatter.blocks(), Scatter::kBlock>>>(scatter, texture, sums.data);
  CHECK(cudaGetLastError());
  const std::vector<unsigned> wanted = scatter.sums_of(means);
  return matches(sums.to_host(), std::vector<float>(wanted.begin(), wanted.end()), 1e-4);
}

int main(int argc, char** argv) {
  const Scatter scatter(argc, argv);
  return verdict(arg(argc, argv, 4, 1) == 1 ? fetch_words(scatter) : filter_floats(scatter));
}
