// Copies and fills of boxes, to the one peer, and in batches.
#include <numeric>

#include "ordering.h"

using Bytes = std::vector<unsigned char>;
constexpr size_t kX = 7, kY = 5, kZ = 4;

Bytes counting() {
  Bytes bytes(kX * kY * kZ);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

template <typename Visit>
void for_each_in(cudaPos corner, cudaExtent extent, Visit visit) {
  for (size_t z = corner.z; z < corner.z + extent.depth; ++z)
    for (size_t y = corner.y; y < corner.y + extent.height; ++y)
      for (size_t x = corner.x; x < corner.x + extent.width; ++x) visit((z * kY + y) * kX + x);
}

cudaMemcpy3DParms box(cudaPitchedPtr target, cudaPitchedPtr source, cudaExtent extent = {kX, kY, kZ}) {
  cudaMemcpy3DParms copy{};
  copy.dstPtr = target;
  copy.srcPtr = source;
  copy.extent = extent;
  copy.kind = cudaMemcpyDefault;
  return copy;
}

cudaPitchedPtr pitched(Bytes& bytes) { return {bytes.data(), kX, kX, kY}; }

void boxes() {
  cudaPitchedPtr first{}, second{};
  EXPECT_OK(cudaMalloc3D(&first, {kX, kY, kZ}));
  EXPECT_OK(cudaMalloc3D(&second, {kX, kY, kZ}));
  Bytes source = counting(), back(source.size()), wanted(source.size(), 200);
  cudaMemcpy3DParms copy = box(first, pitched(source));
  EXPECT_OK(cudaMemcpy3DAsync(&copy));
  source.assign(source.size(), 0);  // Pageable memory is the caller's again.
  EXPECT_OK(cudaMemset3D(second, 200, {kX, kY, kZ}));

  cudaMemcpy3DPeerParms inner{};
  inner.srcPtr = first;
  inner.srcPos = {1, 2, 0};
  inner.dstPtr = second;
  inner.dstPos = {3, 1, 1};
  inner.extent = {4, 3, 3};
  EXPECT_OK(cudaMemcpy3DPeer(&inner));
  for_each_in(inner.dstPos, inner.extent, [&](size_t i) { wanted[i] = i - 2 + kX - kX * kY; });
  EXPECT_OK(cudaMemset3DAsync(second, 201, {2, 2, 3}));
  for_each_in({}, {2, 2, 3}, [&](size_t i) { wanted[i] = 201; });
  copy = box(pitched(back), second);
  EXPECT_OK(cudaMemcpy3D(&copy));
  EXPECT(back == wanted);

  copy = box(pitched(back), second, {kX + 1, kY, kZ});
  EXPECT_STATUS(cudaMemcpy3D(&copy), cudaErrorInvalidPitchValue);
  copy = box(first, second, {kX, kY + 1, 2});
  EXPECT_STATUS(cudaMemcpy3D(&copy), cudaErrorInvalidPitchValue);
  copy = box(first, second, {kX, kY, 1 << 14});
  EXPECT_STATUS(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemset2D(first.ptr, 4, 0, 5, 2), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemcpy2D(first.ptr, 4, second.ptr, 4, 5, 2, cudaMemcpyDefault), cudaErrorInvalidPitchValue);
  EXPECT_STATUS(cudaMemcpy(first.ptr, second.ptr, 1, cudaMemcpyKind(7)), cudaErrorInvalidMemcpyDirection);
}

void peers() {
  int *const from = upload(std::vector<int>{6}), *const to = new_number();
  EXPECT_OK(cudaMemcpyPeer(to, 0, from, 0, sizeof(int)));
  EXPECT(fetch(to) == 6);
  EXPECT_STATUS(cudaMemcpyPeerAsync(to, 99, from, 0, sizeof(int)), cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessUnsupported);
  EXPECT_STATUS(cudaDeviceDisablePeerAccess(0), cudaErrorPeerAccessNotEnabled);
}

void batches() {
  const cudaStream_t stream = new_stream();
  int *const numbers = upload(std::vector<int>(3)), *const late = new_number(), early = 5;
  void* targets[] = {numbers, numbers + 1, numbers + 2};
  const void* sources[] = {&early, late, late};
  size_t sizes[] = {4, 4, 4}, starts[] = {0, 1};
  cudaMemcpyAttributes attributes[2] = {{cudaMemcpySrcAccessOrderDuringApiCall}, {cudaMemcpySrcAccessOrderStream}};
  EXPECT_OK(cudaDeviceSynchronize());
  append<<<1, 1, 0, stream>>>(late, 8, kLong);
  EXPECT_OK(cudaMemcpyBatchAsync(targets, sources, sizes, 3, attributes, starts, 2, stream));
  early = 0;
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT(download(numbers, 3) == std::vector<int>{5, 8, 8});
  EXPECT_STATUS(cudaMemcpyBatchAsync(targets, sources, sizes, 3, attributes, starts, 2, nullptr),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemcpyBatchAsync(targets, sources, sizes, 3, attributes, starts + 1, 1, stream),
                cudaErrorInvalidValue);

  unsigned char *const whole = upload(counting()), *const part = upload(Bytes(8));
  cudaMemcpy3DBatchOp copy{};
  copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
  copy.src.op.ptr = {whole, kX, kY};
  copy.dst.op.ptr = {part, 0, 0};
  copy.extent = {2, 2, 2};
  copy.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaMemcpy3DBatchAsync(1, &copy, 0, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT(download(part, 8) == Bytes{0, 1, 7, 8, 35, 36, 42, 43});
}

int main() {
  boxes();
  peers();
  batches();
  return verdict();
}
