// Makes one transfer of each kind, and API calls through each door. With an argument, it then hangs.
#include <cuda.h>
#include <cuda_runtime.h>

__global__ void touch(int* values) { ++values[threadIdx.x]; }

__global__ void hang() {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;");
  } else {
    asm volatile("bar.sync 2, 64;");
  }
}

int main(int argc, char**) {
  static char pageable[1 << 20];
  int* device = nullptr;
  char* pinned = nullptr;
  char* managed = nullptr;
  cudaArray_t array = nullptr;
  cudaStream_t streams[2];
  cudaMalloc(&device, sizeof pageable);
  cudaMallocHost(&pinned, sizeof pageable);
  cudaMallocManaged(&managed, 4096);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaMallocArray(&array, &format, 16, 8);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  cudaMemcpy(device, pageable, sizeof pageable, cudaMemcpyHostToDevice);
  cudaMemset2D(device, 256, 0, 100, 3);
  cudaMemcpy(managed, device, 4096, cudaMemcpyDefault);
  cudaMemcpy2DToArray(array, 0, 0, pinned, 64, 64, 8, cudaMemcpyHostToDevice);

  // The driver copies a descriptor of its own for this.
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);

  // The second waits for the engine of the first.
  for (cudaStream_t stream : streams) cudaMemcpyAsync(pinned, device, 1 << 18, cudaMemcpyDeviceToHost, stream);
  for (int i = 0; i < 3; ++i) touch<<<1, 32, 0, streams[0]>>>(device);
  cudaDeviceSynchronize();

  cuMemsetD32(reinterpret_cast<CUdeviceptr>(device), 0, 2);
  CUresult (*synchronize)(CUstream) = nullptr;
  cuGetProcAddress("cuStreamSynchronize", reinterpret_cast<void**>(&synchronize), CUDA_VERSION, 0, nullptr);
  synchronize(nullptr);

  if (argc > 1) {
    hang<<<1, 64>>>();
    cudaStreamSynchronize(nullptr);
  }
  return cudaGetLastError();
}
