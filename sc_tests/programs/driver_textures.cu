// nvcc: -arch=sm_75 -lcuda
// The driver API's arrays, texture objects and surface objects.
#include <cuda.h>

#include "texture_helpers.h"

using Bytes = std::vector<unsigned char>;

__global__ void sample_and_mark(CUtexObject fractions, CUtexObject integers, CUsurfObject surface, float* out) {
  out[0] = tex2D<float2>(fractions, 0.75f, 0.75f).y;
  out[1] = tex2D<uchar2>(integers, 1, 0).x;
  surf2Dwrite(make_uchar2(7, 8), surface, 0, 1);
}

CUDA_MEMCPY2D copy_into(CUarray array, const Bytes& host, size_t pitch, size_t width, size_t height) {
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = host.data();
  copy.srcPitch = pitch;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array;
  copy.WidthInBytes = width;
  copy.Height = height;
  return copy;
}

Bytes rows_of(CUarray array, size_t width, size_t height) {
  Bytes bytes(width * height);
  EXPECT_OK(cudaMemcpy2DFromArray(bytes.data(), width, cudaArray_t(array), 0, 0, width, height, cudaMemcpyDefault));
  return bytes;
}

void check_objects() {
  CUarray array = nullptr;
  const CUDA_ARRAY3D_DESCRIPTOR wanted{2, 2, 0, CU_AD_FORMAT_UNSIGNED_INT8, 2, CUDA_ARRAY3D_SURFACE_LDST};
  EXPECT_OK(cuArray3DCreate(&array, &wanted));
  const Bytes host{0, 0, 1, 2, 3, 4, 0, 0, 5, 6, 9, 255};
  CUDA_MEMCPY2D copy = copy_into(array, host, 6, 4, 2);
  copy.srcXInBytes = 2;
  EXPECT_OK(cuMemcpy2D(&copy));

  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_ARRAY};
  resource.res.array.hArray = array;
  CUDA_TEXTURE_DESC sampling{};
  CUtexObject fractions = 0, integers = 0;
  CUsurfObject surface = 0;
  sampling.flags = CU_TRSF_NORMALIZED_COORDINATES;
  EXPECT_OK(cuTexObjectCreate(&fractions, &resource, &sampling, nullptr));
  sampling.flags = CU_TRSF_READ_AS_INTEGER;
  EXPECT_OK(cuTexObjectCreate(&integers, &resource, &sampling, nullptr));
  EXPECT_OK(cuSurfObjectCreate(&surface, &resource));
  float* const out = upload(std::vector<float>(2));
  sample_and_mark<<<1, 1>>>(fractions, integers, surface, out);
  EXPECT(download(out, 2) == std::vector<float>{1, 3});
  EXPECT(rows_of(array, 4, 2) == Bytes{1, 2, 3, 4, 7, 8, 9, 255});

  CUDA_ARRAY_DESCRIPTOR made{};
  resource = {};
  EXPECT_OK(cuTexObjectGetTextureDesc(&sampling, fractions));
  EXPECT_OK(cuSurfObjectGetResourceDesc(&resource, surface));
  EXPECT_OK(cuArrayGetDescriptor(&made, resource.res.array.hArray));
  EXPECT(sampling.flags == CU_TRSF_NORMALIZED_COORDINATES);
  EXPECT(made.Height == 2 && made.Format == CU_AD_FORMAT_UNSIGNED_INT8 && made.NumChannels == 2);

  sampling.flags = 0x1000;
  EXPECT_STATUS(cuTexObjectCreate(&integers, &resource, &sampling, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuTexObjectDestroy(fractions));
  EXPECT_OK(cuSurfObjectDestroy(surface));
  EXPECT_OK(cuArrayDestroy(array));
  EXPECT_STATUS(cuArrayDestroy(nullptr), CUDA_ERROR_INVALID_HANDLE);
}

void check_copies() {
  const Bytes host = counting<unsigned char>(32);
  CUarray line = nullptr, blocks = nullptr;
  CUDA_ARRAY_DESCRIPTOR wanted{8, 0, CU_AD_FORMAT_UNSIGNED_INT8, 3};
  EXPECT_STATUS(cuArrayCreate(&line, &wanted), CUDA_ERROR_INVALID_VALUE);
  wanted.NumChannels = 1;
  EXPECT_OK(cuArrayCreate(&line, &wanted));
  EXPECT_OK(cuMemcpyHtoA(line, 0, host.data(), 8));
  EXPECT_OK(cuMemcpyAtoA(line, 5, line, 1, 2));
  Bytes part(4);
  EXPECT_OK(cuMemcpyAtoH(part.data(), line, 4, 4));
  EXPECT(part == Bytes{5, 2, 3, 8});
  EXPECT_STATUS(cuMemcpyHtoA(line, 4, host.data(), 8), CUDA_ERROR_INVALID_VALUE);

  // A compressed array's rows are rows of blocks.
  wanted = {8, 8, CU_AD_FORMAT_BC1_UNORM, 4};
  EXPECT_OK(cuArrayCreate(&blocks, &wanted));
  const CUDA_MEMCPY2D copy = copy_into(blocks, host, 16, 16, 2);
  EXPECT_OK(cuMemcpy2D(&copy));
  EXPECT(rows_of(blocks, 16, 2) == host);
}

void check_mipmaps() {
  CUmipmappedArray mipmap = nullptr;
  CUarray level = nullptr;
  CUDA_ARRAY3D_DESCRIPTOR shape{16, 8, 4, CU_AD_FORMAT_HALF, 4};
  EXPECT_OK(cuMipmappedArrayCreate(&mipmap, &shape, 3));
  EXPECT_OK(cuMipmappedArrayGetLevel(&level, mipmap, 2));
  EXPECT_OK(cuArray3DGetDescriptor(&shape, level));
  EXPECT(shape.Width == 4 && shape.Height == 2 && shape.Depth == 1 && shape.Format == CU_AD_FORMAT_HALF);
  EXPECT_OK(cuMipmappedArrayDestroy(mipmap));
}

int main() {
  EXPECT_OK(cudaFree(nullptr));
  check_objects();
  check_copies();
  check_mipmaps();
  return verdict();
}
