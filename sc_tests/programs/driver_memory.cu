// nvcc: -arch=sm_75 -lcuda
// The driver API's memory, copies, fills, streams and graphs.
#include <cuda.h>

#include <numeric>

#include "check.h"

__global__ void add_index(int* values, int scale) { values[threadIdx.x] += scale * threadIdx.x; }

int* ints(CUdeviceptr address) { return reinterpret_cast<int*>(address); }

void fills_and_copies() {
  CUdeviceptr rows = 0;
  size_t pitch = 0;
  EXPECT_STATUS(cuMemAlloc(&rows, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuMemAllocPitch(&rows, &pitch, 16, 4, 4));
  EXPECT_OK(cuMemsetD2D32(rows, pitch, 0x01020304, 4, 4));
  EXPECT_OK(cuMemsetD2D16Async(rows + pitch + 2, pitch, 0xAABB, 2, 2, nullptr));
  EXPECT_OK(cuMemsetD8(rows + 3 * pitch, 0xEE, 1));
  EXPECT_STATUS(cuMemsetD32(rows + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);

  unsigned corner[3][2] = {};
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = rows;
  copy.srcPitch = pitch;
  copy.srcY = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = corner;
  copy.dstPitch = copy.WidthInBytes = 8;
  copy.Height = 3;
  EXPECT_OK(cuMemcpy2D(&copy));
  EXPECT(corner[0][0] == 0xAABB0304 && corner[1][1] == 0x0102AABB && corner[2][0] == 0x010203EE);

  CUdeviceptr first = 0;
  size_t bytes = 0;
  EXPECT_OK(cuMemGetAddressRange(&first, &bytes, rows + 9));
  EXPECT(first == rows && bytes == 4 * pitch);
  EXPECT_OK(cuMemFree(rows));
  EXPECT_STATUS(cuMemFree(rows), CUDA_ERROR_INVALID_VALUE);
}

void kinds_of_pointer() {
  CUdeviceptr managed = 0;
  void* pinned = nullptr;
  int pageable = 0;
  EXPECT_OK(cuMemAllocManaged(&managed, 64, CU_MEM_ATTACH_GLOBAL));
  EXPECT_OK(cuMemAllocHost(&pinned, 64));
  unsigned type = 9, is_managed = 9;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* values[] = {&type, &is_managed};
  EXPECT_OK(cuPointerGetAttributes(2, attributes, values, managed + 8));
  EXPECT(type == CU_MEMORYTYPE_DEVICE && is_managed == 1);
  EXPECT_OK(cuPointerGetAttributes(2, attributes, values, reinterpret_cast<CUdeviceptr>(pinned)));
  EXPECT(type == CU_MEMORYTYPE_HOST && is_managed == 0);
  EXPECT_OK(cuPointerGetAttributes(2, attributes, values, reinterpret_cast<CUdeviceptr>(&pageable)));
  EXPECT(type == 0);
}

/// Two pieces side by side, and then the first again.
void virtual_memory() {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  int supported = 0;
  EXPECT_OK(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
  EXPECT(supported == 1);
  size_t piece = 0;
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle handles[2] = {};
  EXPECT_OK(cuMemGetAllocationGranularity(&piece, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT_STATUS(cuMemCreate(handles, piece + 1, &properties, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuMemAddressReserve(&base, 4 * piece, 8 * piece, 0, 0));
  EXPECT(base % (8 * piece) == 0);
  for (auto& handle : handles) EXPECT_OK(cuMemCreate(&handle, piece, &properties, 0));
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_OK(cuMemMap(base + i * piece, piece, 0, handles[i % 2], 0));
    EXPECT_OK(cuMemSetAccess(base + i * piece, piece, &access, 1));
  }
  EXPECT_STATUS(cuMemMap(base, piece, 0, handles[1], 0), CUDA_ERROR_INVALID_VALUE);
  for (auto handle : handles) EXPECT_OK(cuMemRelease(handle));

  const CUdeviceptr across = base + piece - 64;
  std::vector<int> wanted(32);
  std::iota(wanted.begin(), wanted.end(), 7);
  EXPECT_OK(cuMemsetD32(across, 7, 32));
  add_index<<<1, 32>>>(ints(across), 1);
  EXPECT(download(ints(across), 32) == wanted);
  EXPECT(download(ints(across + 2 * piece), 16)[15] == 22);

  // A relaxed capture forbids only what conflicts with it.
  CUstream captured = nullptr;
  CUgraph graph = nullptr;
  EXPECT_OK(cuStreamCreate(&captured, CU_STREAM_NON_BLOCKING));
  EXPECT_OK(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_RELAXED));
  EXPECT_OK(cuMemSetAccess(base, piece, &access, 1));
  EXPECT_OK(cuMemUnmap(base, 2 * piece));
  EXPECT_OK(cuStreamEndCapture(captured, &graph));
  EXPECT(download(ints(across + 2 * piece), 1)[0] == 7);
  EXPECT_OK(cuMemUnmap(base + 2 * piece, piece));
  EXPECT_OK(cuMemAddressFree(base, 4 * piece));
}

void streams() {
  CUstream waiter = nullptr, writer = nullptr;
  CUevent done = nullptr;
  CUdeviceptr flag = 0, pooled = 0;
  int calls = 0;
  EXPECT_OK(cuStreamCreate(&waiter, CU_STREAM_NON_BLOCKING));
  EXPECT_OK(cuStreamCreate(&writer, CU_STREAM_NON_BLOCKING));
  EXPECT_OK(cuEventCreate(&done, CU_EVENT_DEFAULT));
  EXPECT_OK(cuMemAlloc(&flag, 4));
  EXPECT_OK(cuMemAllocAsync(&pooled, 4, waiter));
  EXPECT_OK(cuMemsetD32Async(flag, 0, 1, waiter));
  EXPECT_OK(cuLaunchHostFunc(
      waiter, [](void* count) { ++*static_cast<int*>(count); }, &calls));
  EXPECT_OK(cuStreamSynchronize(waiter));
  EXPECT(calls == 1);

  EXPECT_OK(cuStreamWaitValue32(waiter, flag, 5, CU_STREAM_WAIT_VALUE_GEQ));
  EXPECT_OK(cuEventRecord(done, waiter));
  EXPECT_STATUS(cuEventQuery(done), CUDA_ERROR_NOT_READY);
  EXPECT_OK(cuStreamWriteValue32(writer, flag, 6, 0));
  EXPECT_OK(cuEventSynchronize(done));
  EXPECT_OK(cuMemFreeAsync(pooled, waiter));
  EXPECT_OK(cuStreamDestroy(waiter));
}

void graphs() {
  CUcontext context = nullptr;
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  CUgraphNode fill = nullptr, kernel = nullptr, copy = nullptr;
  CUdeviceptr values = 0;
  int* result = nullptr;
  int scale = 2;
  EXPECT_OK(cuCtxGetCurrent(&context));
  EXPECT_OK(cuMemAlloc(&values, 128));
  EXPECT_OK(cudaMallocHost(&result, 128));
  EXPECT_OK(cuGraphCreate(&graph, 0));

  const CUDA_MEMSET_NODE_PARAMS thousands{values, 128, 1000, 4, 32, 1};
  EXPECT_OK(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &thousands, context));
  void* arguments[] = {&values, &scale};
  CUgraphNodeParams node{CU_GRAPH_NODE_TYPE_KERNEL};
  node.kernel = {nullptr, 1, 1, 1, 32, 1, 1, 0, arguments};
  EXPECT_OK(cudaGetFuncBySymbol(&node.kernel.func, reinterpret_cast<const void*>(add_index)));
  EXPECT_OK(cuGraphAddNode(&kernel, graph, &fill, nullptr, 1, &node));
  CUDA_MEMCPY3D home{}, read_back{};
  home.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  home.srcDevice = values;
  home.dstMemoryType = CU_MEMORYTYPE_HOST;
  home.dstHost = result;
  home.WidthInBytes = 128;
  home.Height = home.Depth = 1;
  EXPECT_OK(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &home, context));
  EXPECT_OK(cuGraphMemcpyNodeGetParams(copy, &read_back));
  EXPECT(read_back.srcDevice == values && read_back.WidthInBytes == 128);

  EXPECT_OK(cuGraphInstantiate(&executable, graph, 0));
  EXPECT_OK(cudaGraphLaunch(executable, nullptr));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT(result[31] == 1062);

  CUDA_KERNEL_NODE_PARAMS launch{};
  EXPECT_OK(cuGraphKernelNodeGetParams(kernel, &launch));
  EXPECT(launch.blockDimX == 32 && *static_cast<int*>(launch.kernelParams[1]) == 2);
  scale = 3;
  launch.kernelParams = arguments;
  EXPECT_OK(cuGraphExecKernelNodeSetParams(executable, kernel, &launch));
  EXPECT_OK(cuGraphLaunch(executable, nullptr));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT(result[31] == 1093);
}

int main() {
  EXPECT_OK(cudaSetDevice(0));
  fills_and_copies();
  kinds_of_pointer();
  virtual_memory();
  streams();
  graphs();
  return verdict();
}
