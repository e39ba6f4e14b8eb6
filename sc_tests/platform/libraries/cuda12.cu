// What is different in CUDA 12. Only its nvcc can compile this.
#include <cuda.h>

#include "../../programs/check.h"

__global__ void fetch(cudaTextureObject_t texture, int* result) { *result = tex1Dfetch<int>(texture, 2); }

/// Shows whether a call wrote beyond its structure.
template <typename T>
struct Fenced {
  T value{};
  long fence = -1;
};

int attribute(cudaDeviceAttr which) {
  int value = -1;
  EXPECT_OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

void properties() {
  Fenced<cudaDeviceProp> fenced;
  const cudaDeviceProp& gpu = fenced.value;
  EXPECT_OK(cudaGetDeviceProperties(&fenced.value, 0));
  EXPECT(fenced.fence == -1);
  // The dropped fields, and a neighbour from each run of the others.
  const std::pair<size_t, cudaDeviceAttr> fields[] = {
      {gpu.maxGridSize[2], cudaDevAttrMaxGridDimZ},
      {gpu.clockRate, cudaDevAttrClockRate},
      {gpu.texturePitchAlignment, cudaDevAttrTexturePitchAlignment},
      {gpu.deviceOverlap, cudaDevAttrGpuOverlap},
      {gpu.multiProcessorCount, cudaDevAttrMultiProcessorCount},
      {gpu.kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout},
      {gpu.canMapHostMemory, cudaDevAttrCanMapHostMemory},
      {gpu.computeMode, cudaDevAttrComputeMode},
      {gpu.maxTexture1D, cudaDevAttrMaxTexture1DWidth},
      {gpu.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth},
      {gpu.maxSurfaceCubemapLayered[1], cudaDevAttrMaxSurfaceCubemapLayeredLayers},
      {gpu.surfaceAlignment, cudaDevAttrSurfaceAlignment},
      {gpu.memoryClockRate, cudaDevAttrMemoryClockRate},
      {gpu.l2CacheSize, cudaDevAttrL2CacheSize},
      {gpu.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor},
      {gpu.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio},
      {gpu.cooperativeLaunch, cudaDevAttrCooperativeLaunch},
      {gpu.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin},
      {gpu.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock},
      {gpu.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported}};
  for (const auto& field : fields) EXPECT_STATUS(field.first, attribute(field.second));

  int version = 0;
  EXPECT_OK(cudaRuntimeGetVersion(&version));
  EXPECT(version / 1000 == 12);
}

void memory() {
  int* values = nullptr;
  int location = 0;
  Fenced<cudaPointerAttributes> pointer;
  EXPECT_OK(cudaMallocManaged(&values, 4096));
  EXPECT_OK(cudaPointerGetAttributes(&pointer.value, values));
  EXPECT(pointer.value.type == cudaMemoryTypeManaged && pointer.fence == -1);
  EXPECT_OK(cudaMemAdvise(values, 4096, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  EXPECT_OK(cudaMemRangeGetAttribute(&location, 4, cudaMemRangeAttributePreferredLocation, values, 4096));
  EXPECT(location == cudaCpuDeviceId);
  EXPECT_OK(cudaMemPrefetchAsync(values, 4096, 0));
  EXPECT_OK(cudaMemRangeGetAttribute(&location, 4, cudaMemRangeAttributeLastPrefetchLocation, values, 4096));
  EXPECT(location == 0);
  EXPECT_OK(cuMemPrefetchAsync(reinterpret_cast<CUdeviceptr>(values), 4096, CU_DEVICE_CPU, nullptr));
  EXPECT_OK(cudaMemRangeGetAttribute(&location, 4, cudaMemRangeAttributeLastPrefetchLocation, values, 4096));
  EXPECT(location == cudaCpuDeviceId);
}

void textures() {
  int* values = upload<int>({5, 6, 7, 8});
  Fenced<cudaResourceDesc> resource, read_back;
  resource.value.resType = cudaResourceTypeLinear;
  resource.value.res.linear = {values, cudaCreateChannelDesc<int>(), 16};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  EXPECT_OK(cudaCreateTextureObject(&texture, &resource.value, &sampling, nullptr));
  EXPECT_OK(cudaGetTextureObjectResourceDesc(&read_back.value, texture));
  EXPECT(read_back.value.res.linear.sizeInBytes == 16 && read_back.fence == -1);
  fetch<<<1, 1>>>(texture, values);
  EXPECT_OK(cudaThreadSynchronize());
  EXPECT(download(values, 1)[0] == 7);
}

void graphs() {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t nodes[3] = {}, found = nullptr;
  size_t count = 1;
  EXPECT_OK(cudaGraphCreate(&graph, 0));
  for (auto& node : nodes) EXPECT_OK(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
  EXPECT_OK(cudaGraphAddDependencies(graph, nodes, nodes + 1, 1));
  EXPECT_OK(cuGraphAddDependencies(graph, nodes + 1, nodes + 2, 1));
  EXPECT_OK(cudaGraphNodeGetDependencies(nodes[2], &found, &count));
  EXPECT(found == nodes[1]);
  EXPECT_OK(cuGraphGetEdges(graph, nullptr, nullptr, &count));
  EXPECT(count == 2);

  cudaStreamCaptureStatus status{};
  EXPECT_OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaStreamGetCaptureInfo(cudaStreamPerThread, &status, nullptr, &graph, nullptr, &count));
  EXPECT(status == cudaStreamCaptureStatusActive && count == 0);
  EXPECT_OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
}

int main() {
  properties();
  memory();
  textures();
  graphs();
  EXPECT_OK(cudaThreadExit());
  return verdict();
}
