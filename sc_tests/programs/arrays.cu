// nvcc: -arch=sm_75 -DCUDA_ENABLE_DEPRECATED
// CUDA arrays: their shapes, their copies and their errors.
#include "texture_helpers.h"

using Bytes = std::vector<unsigned char>;
using Ints = std::vector<int>;

cudaError_t try_array(cudaExtent extent, unsigned flags = 0, cudaChannelFormatDesc format = {8}) {
  cudaArray_t array = nullptr;
  const cudaError_t status = cudaMalloc3DArray(&array, &format, extent, flags);
  EXPECT((array != nullptr) == (status == cudaSuccess));
  EXPECT_OK(cudaFreeArray(array));
  return status;
}

void check_shapes() {
  cudaDeviceProp device{};
  EXPECT_OK(cudaGetDeviceProperties(&device, 0));
  const size_t widest = device.maxTexture2D[0], layers = device.maxTexture2DLayered[2];
  int deepest = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&deepest, cudaDevAttrMaxTexture3DDepthAlt, 0));
  EXPECT(widest == 131072 && layers == 2048 && deepest == 32768 && device.maxTexture3DAlt[2] == deepest);

  EXPECT_OK(try_array({widest, 2, 0}));
  EXPECT_OK(try_array({2, 2, 16385}));
  EXPECT_OK(try_array({4, 0, 4}, cudaArrayLayered));
  EXPECT_OK(try_array({4, 4, 12}, cudaArrayLayered | cudaArrayCubemap));
  const std::pair<cudaExtent, unsigned> impossible[] = {{{0, 0, 0}, 0},
                                                        {{4, 0, 4}, 0},
                                                        {{widest + 1, 2, 0}, 0},
                                                        {{4, 4, 0}, cudaArrayLayered},
                                                        {{2, 2, layers + 1}, cudaArrayLayered},
                                                        {{4, 5, 6}, cudaArrayCubemap},
                                                        {{4, 4, 7}, cudaArrayLayered | cudaArrayCubemap},
                                                        {{4, 4, 4}, cudaArrayTextureGather},
                                                        {{4, 4, 0}, 1 << 20}};
  for (const auto& [extent, flags] : impossible) EXPECT_STATUS(try_array(extent, flags), cudaErrorInvalidValue);
  EXPECT_STATUS(try_array({16384, 16384, 16384}), cudaErrorMemoryAllocation);
  for (const cudaChannelFormatDesc format :
       {cudaChannelFormatDesc{8, 8, 8}, {8, 16}, {8, 0, 0, 0, cudaChannelFormatKindFloat}}) {
    EXPECT_STATUS(try_array({8, 8, 0}, 0, format), cudaErrorInvalidChannelDescriptor);
  }

  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  unsigned flags = 0;
  EXPECT_OK(cudaArrayGetInfo(&format, &extent, &flags, make_array<short2>({5, 0, 3}, cudaArrayLayered)));
  EXPECT(format.y == 16 && format.z == 0 && format.f == cudaChannelFormatKindSigned && flags == cudaArrayLayered);
  EXPECT(extent.width == 5 && extent.height == 0 && extent.depth == 3);
  EXPECT_STATUS(cudaGetChannelDesc(&format, nullptr), cudaErrorInvalidResourceHandle);
}

void check_mipmaps() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaMipmappedArray_t mipmap = nullptr;
  cudaArray_t level = nullptr;
  EXPECT_OK(cudaMallocMipmappedArray(&mipmap, &format, {21, 8, 64}, 99, cudaArrayLayered));
  EXPECT_STATUS(cudaGetMipmappedArrayLevel(&level, mipmap, 5), cudaErrorInvalidValue);
  EXPECT_OK(cudaGetMipmappedArrayLevel(&level, mipmap, 2));
  EXPECT_OK(cudaFreeArray(level));  // The mipmap keeps it.
  const cudaExtent extent = extent_of(level);
  EXPECT(extent.width == 5 && extent.height == 2 && extent.depth == 64);
  EXPECT_OK(cudaFreeMipmappedArray(mipmap));
}

void check_copies_in_2d() {
  const Bytes host = counting<unsigned char>(64, 101);
  const cudaArray_t array = counting_array<unsigned char>({4, 3, 0});
  EXPECT_OK(cudaMemcpy2DToArray(array, 1, 1, host.data(), 10, 2, 2, cudaMemcpyHostToDevice));
  EXPECT(contents_of<unsigned char>(array) == Bytes{1, 2, 3, 4, 5, 101, 102, 8, 9, 111, 112, 12});
  Bytes part(5);
  EXPECT_OK(cudaMemcpy2DFromArray(part.data(), 3, array, 2, 0, 2, 2, cudaMemcpyDefault));
  EXPECT(part == Bytes{3, 4, 0, 102, 8});

  const cudaArray_t other = counting_array<unsigned char>({3, 3, 0}, 0, 51);
  EXPECT_OK(cudaMemcpy2DArrayToArray(other, 0, 2, array, 1, 0, 3, 1));
  EXPECT(contents_of<unsigned char>(other) == Bytes{51, 52, 53, 54, 55, 56, 2, 3, 4});

  // The older calls run on from row to row.
  EXPECT_OK(cudaMemcpyToArray(array, 3, 0, host.data(), 7, cudaMemcpyHostToDevice));
  EXPECT(contents_of<unsigned char>(array) == Bytes{1, 2, 3, 101, 102, 103, 104, 105, 106, 107, 112, 12});
  EXPECT_OK(cudaMemcpyArrayToArray(other, 1, 0, array, 2, 0, 7));
  EXPECT_OK(cudaMemcpyFromArray(part.data(), other, 1, 1, 5, cudaMemcpyDeviceToHost));
  EXPECT(part == Bytes{103, 104, 105, 106, 4});

  const auto to_array = [&](cudaArray_t target, size_t x, size_t pitch, cudaMemcpyKind kind) {
    return cudaMemcpy2DToArray(target, x, 0, host.data(), pitch, 4, 3, kind);
  };
  EXPECT_STATUS(to_array(array, 1, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_STATUS(to_array(array, 0, 3, cudaMemcpyHostToDevice), cudaErrorInvalidPitchValue);
  EXPECT_STATUS(to_array(array, 0, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);
  EXPECT_STATUS(to_array(nullptr, 0, 4, cudaMemcpyHostToDevice), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaMemcpyToArray(array, 0, 0, host.data(), 13, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
}

void check_copies_in_3d() {
  const cudaArray_t source = counting_array<int>({3, 2, 4}), target = counting_array<int>({2, 2, 2}, 0, 101);
  cudaMemcpy3DParms between{source, {1, 1, 2}, {}, target, {0, 1, 0}, {}, {2, 1, 2}, cudaMemcpyDeviceToDevice};
  EXPECT_OK(cudaMemcpy3D(&between));
  EXPECT(contents_of<int>(target) == Ints{101, 102, 17, 18, 105, 106, 23, 24});
  between.extent.depth = 3;
  EXPECT_STATUS(cudaMemcpy3D(&between), cudaErrorInvalidValue);
  between.extent = {1, 1, 1};
  between.dstArray = make_array<char>({8, 2, 2});
  EXPECT_STATUS(cudaMemcpy3D(&between), cudaErrorInvalidValue);

  // With an array on the other side, a position in memory counts elements.
  Ints host = counting(8, 201);
  const cudaMemcpy3DParms shifted{nullptr, {3, 0, 0}, {host.data(), 32, 8, 1}, target, {},
                                  {},      {2, 1, 1}, cudaMemcpyDefault};
  EXPECT_OK(cudaMemcpy3D(&shifted));
  EXPECT(contents_of<int>(target) == Ints{204, 205, 17, 18, 105, 106, 23, 24});
}

void check_captured_copies() {
  const cudaArray_t array = counting_array<int>({4, 2, 0});
  const Ints later = counting(8, 11);
  int* const device = upload(Ints(8));
  int* const result = upload(Ints(8));
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  EXPECT_OK(cudaStreamCreate(&stream));
  const cudaMemcpy3DParms copy = whole_copy(array, device, cudaMemcpyDeviceToDevice);
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaMemcpy3DAsync(&copy, stream));
  EXPECT_OK(cudaMemcpy2DFromArrayAsync(result, 16, array, 0, 0, 16, 2, cudaMemcpyDeviceToDevice, stream));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT(contents_of<int>(array) == counting<int>(8));

  EXPECT_OK(cudaMemcpy(device, later.data(), 32, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaGraphInstantiate(&executable, graph));
  EXPECT_OK(cudaGraphLaunch(executable, stream));
  EXPECT(download(result, 8) == later);
}

int main() {
  check_shapes();
  check_mipmaps();
  check_copies_in_2d();
  check_copies_in_3d();
  check_captured_copies();
  return verdict();
}
