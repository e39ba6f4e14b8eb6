// Host functions and callbacks, and hosts and kernels that wait for each other without any API call.
#include "ordering.h"

__global__ void answer(volatile int* question, volatile int* reply, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    while (*question != round) {
    }
    *reply = round;
    __threadfence_system();
  }
}

struct Witness {
  std::thread::id thread;
  cudaStream_t stream = nullptr;
  cudaError_t status = cudaErrorUnknown, own_call = cudaSuccess;
  std::atomic<bool> called{false};
};

void witness(cudaStream_t stream, cudaError_t status, void* data) {
  Witness& seen = *static_cast<Witness*>(data);
  void* pointer = nullptr;
  seen.thread = std::this_thread::get_id();
  seen.stream = stream;
  seen.status = status;
  seen.own_call = cudaMalloc(&pointer, 4);
  seen.called = true;
}

void in_stream_order(cudaStream_t stream, int* shared) {
  *shared = 0;
  append<<<1, 1, 0, stream>>>(shared, 1, kLong);
  EXPECT_OK(cudaLaunchHostFunc(
      stream, [](void* number) { *static_cast<int*>(number) += 5; }, shared));
  append<<<1, 1, 0, stream>>>(shared, 3);
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT(*shared == 63);
  EXPECT_STATUS(cudaLaunchHostFunc(stream, nullptr, nullptr), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamAddCallback(stream, witness, nullptr, 1), cudaErrorInvalidValue);
}

void one_that_blocks(cudaStream_t held, cudaStream_t other) {
  int* const number = new_number();
  EXPECT_OK(cudaDeviceSynchronize());
  Gate gate(held);
  append<<<1, 1, 0, held>>>(number, 2);
  append<<<1, 1, 0, other>>>(number, 1, kLong);
  EXPECT_OK(cudaStreamSynchronize(other));
  EXPECT_STATUS(cudaStreamQuery(held), cudaErrorNotReady);

  // Nor does a thread that waits for the held stream keep another from its calls.
  std::thread opener([&] {
    append<<<1, 1, 0, other>>>(number, 7);
    EXPECT_OK(cudaStreamSynchronize(other));
    gate.open();
  });
  EXPECT_OK(cudaStreamSynchronize(held));
  opener.join();
  EXPECT(take(number) == 172);
}

void in_silence(cudaStream_t stream, volatile int* shared) {
  Witness seen;
  append<<<1, 1, 0, stream>>>(shared, 0, kLong);
  EXPECT_OK(cudaStreamAddCallback(stream, witness, &seen, 0));
  EXPECT(eventually([&] { return seen.called.load(); }));
  EXPECT(seen.thread != std::this_thread::get_id() && seen.stream == stream && seen.status == cudaSuccess);
  EXPECT_STATUS(seen.own_call, cudaErrorNotPermitted);

  shared[0] = shared[1] = 0;
  answer<<<1, 1, 0, stream>>>(shared, shared + 1, 3);
  for (int round = 1; round <= 3; ++round) {
    shared[0] = round;
    EXPECT(eventually([&] { return shared[1] == round; }));
  }
  EXPECT_OK(cudaStreamSynchronize(stream));
}

int main() {
  int* shared = nullptr;
  EXPECT_OK(cudaMallocHost(&shared, 2 * sizeof(int)));
  const cudaStream_t stream = new_stream(), other = new_stream();
  in_stream_order(stream, shared);
  one_that_blocks(stream, other);
  in_silence(stream, shared);
  return verdict();
}
