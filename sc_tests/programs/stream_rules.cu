// nvcc: -arch=sm_75 --default-stream=per-thread
// Default streams, priorities, attributes, limits, and errors that a program recovers from.
#include "ordering.h"

void default_streams() {
  int* const number = new_number();
  const cudaStream_t blocking = new_stream(cudaStreamDefault);
  append<<<1, 1>>>(number, 1, kLong);
  append<<<1, 1, 0, cudaStreamLegacy>>>(number, 2, kLong);
  append<<<1, 1, 0, blocking>>>(number, 3);
  EXPECT(take(number) == 123);

  Gate gate(cudaStreamPerThread);
  append<<<1, 1>>>(number, 6);
  append<<<1, 1, 0, blocking>>>(number, 4);
  EXPECT_OK(cudaStreamSynchronize(blocking));
  std::thread([number] {
    append<<<1, 1>>>(number, 5);
    EXPECT_OK(cudaStreamSynchronize(nullptr));
  }).join();
  EXPECT_STATUS(cudaStreamQuery(cudaStreamLegacy), cudaErrorNotReady);
  gate.open();
  EXPECT(take(number) == 456);
}

void settings() {
  int least = 0, greatest = 0, priority = 1;
  cudaStream_t urgent = nullptr;
  const cudaStream_t plain = new_stream();
  EXPECT_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_OK(cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, -100));
  EXPECT_OK(cudaStreamGetPriority(urgent, &priority));
  EXPECT(least == 0 && greatest == -5 && priority == greatest);

  cudaStreamAttrValue value{};
  value.syncPolicy = cudaSyncPolicyYield;
  EXPECT_OK(cudaStreamSetAttribute(urgent, cudaStreamAttributeSynchronizationPolicy, &value));
  value = {};
  EXPECT_OK(cudaStreamCopyAttributes(plain, urgent));
  EXPECT_OK(cudaStreamGetAttribute(plain, cudaStreamAttributeSynchronizationPolicy, &value));
  EXPECT(value.syncPolicy == cudaSyncPolicyYield);
  EXPECT_STATUS(cudaStreamSetAttribute(plain, cudaLaunchAttributeCooperative, &value), cudaErrorInvalidValue);

  cudaFuncAttributes function{};
  EXPECT_OK(cudaFuncSetAttribute(append, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  EXPECT_STATUS(cudaFuncSetAttribute(append, cudaFuncAttributePreferredSharedMemoryCarveout, 101),
                cudaErrorInvalidValue);
  EXPECT_OK(cudaFuncGetAttributes(&function, append));
  EXPECT(function.preferredShmemCarveout == 50);
}

void limits() {
  size_t bytes = 0;
  EXPECT_OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
  EXPECT(bytes == 1024);
  EXPECT_OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
  EXPECT(bytes == 8 << 20);
  EXPECT_OK(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
  EXPECT_OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
  EXPECT(bytes == 2016);
  EXPECT_STATUS(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaDeviceGetLimit(&bytes, cudaLimit(99)), cudaErrorInvalidValue);
}

void occupancy() {
  size_t bytes = 0;
  int blocks = 0;
  EXPECT_OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, append, 7, 64));
  EXPECT(bytes > 0);
  EXPECT_STATUS(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, append, 3, 1024), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, append, 64, 0, 2),
                cudaErrorInvalidValue);
}

void events() {
  const cudaStream_t stream = new_stream();
  cudaEvent_t never = new_event(), recorded = new_event(), untimed = nullptr;
  float milliseconds = 0;
  EXPECT_OK(cudaStreamWaitEvent(stream, never));
  EXPECT_OK(cudaEventQuery(never));
  EXPECT_OK(cudaEventSynchronize(never));
  EXPECT_OK(cudaEventRecord(recorded, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_STATUS(cudaEventElapsedTime(&milliseconds, never, recorded), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaEventCreateWithFlags(&untimed, cudaEventInterprocess), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaEventRecord(nullptr, stream), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaEventRecordWithFlags(recorded, stream, cudaEventRecordExternal), cudaErrorIllegalState);
  EXPECT_STATUS(cudaStreamWaitEvent(stream, recorded, cudaEventWaitExternal), cudaErrorIllegalState);
  EXPECT_STATUS(cudaStreamDestroy(cudaStreamLegacy), cudaErrorInvalidResourceHandle);

  // A wait is for the record before it, not for a later one.
  const cudaStream_t held = new_stream();
  Gate gate(held);
  EXPECT_OK(cudaStreamWaitEvent(stream, never));
  EXPECT_OK(cudaEventRecord(never, held));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_STATUS(cudaEventQuery(never), cudaErrorNotReady);
}

void launch_shapes() {
  int* const number = new_number();
  cudaGetLastError();
  append<<<1, 1025>>>(number, 1);
  const cudaError_t error = cudaGetLastError();  // CUDA documents the first, and 13.0 gives the second.
  EXPECT(error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue);
  append<<<1, 1, 1 << 20>>>(number, 1);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidValue);
  append<<<1, 1>>>(number, 2);
  EXPECT(take(number) == 2);
  EXPECT_OK(cudaFree(number));
  EXPECT_STATUS(cudaFree(number), cudaErrorInvalidValue);
}

int main() {
  default_streams();
  settings();
  limits();
  occupancy();
  events();
  launch_shapes();
  return verdict();
}
