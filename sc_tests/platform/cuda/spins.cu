// Kernels that wait. Usage: spins CASE [BLOCKS]. It prints the name of the error that the wait ends with.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

constexpr int kLong = 20000;  // Turns of a loop that outlast many looks for a hang.

#ifdef __HIP__
__device__ void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(7); }
#endif

__global__ void await_flag(volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void count_polls(volatile int* flag) {
  int polls = 0;
  while (*flag == 0) ++polls;
  flag[1] = polls;
}

__global__ void back_off(volatile int* flag) {
  for (unsigned pause_ns = 8; *flag == 0; pause_ns *= pause_ns < 100000 ? 2 : 1) __nanosleep(pause_ns);
}

// It stays in one state for many looks. Odd lanes ask for less.
__global__ void take_naps(int naps, unsigned nap_ns) {
  for (int nap = 0; nap < naps; ++nap) __nanosleep(threadIdx.x % 2 == 0 ? nap_ns : 1);
}

__global__ void give_up_by_count(volatile int* flag) {
  for (int polls = 0; *flag == 0 && polls < kLong;) ++polls;
}

__global__ void give_up_by_clock(volatile int* flag) {
  for (const long long start = clock64(); *flag == 0 && clock64() - start < 100 * kLong;) {
  }
}

__global__ void keep_lock(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
}

// Memory looks the same at nearly every moment, and so do all warps but one.
__global__ void share_lock(int* lock) {
  for (int turn = 0; turn < 100; ++turn) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    atomicExch(lock, 0);
  }
}

__global__ void await_shared_flag() {
  __shared__ volatile int flag;
  flag = 0;
  __syncthreads();
  while (threadIdx.x == 40 && flag == 0) {
  }
  __syncthreads();
  flag = 1;
}

__global__ void meet_all_blocks(int* arrived) {
  if (threadIdx.x == 0) atomicAdd(arrived, 1);
  while (*static_cast<volatile int*>(arrived) < gridDim.x) {
  }
}

// The inner loop, where it nearly always is, goes through the same few states.
__global__ void work_then_raise(volatile int* flag, int inner) {
  for (unsigned sum = 0; sum < kLong;) {
    for (int i = 0; i < inner; ++i) sum += flag[1] + 1;
  }
  *flag = 1;
}

// No register shows its progress for long.
__global__ void count_in_memory(int* count) {
  while (*static_cast<volatile int*>(count + 1) == 0) {
    if (atomicAdd(count, 1) == kLong) count[1] = 1;
  }
}

// It has long been seen in every state when the flag is raised, and takes long to look again.
__global__ void poll_rarely(volatile int* flag, int pause) {
  while (*flag == 0) {
    for (int i = 0; i < pause; ++i) static_cast<void>(flag[1]);
  }
}

void raise_after_a_nap(void* flag) {
  std::this_thread::sleep_for(std::chrono::milliseconds{300});
  *static_cast<volatile int*>(flag) = 1;
}

int main(int argc, char** argv) {
  const int blocks = argc > 2 ? std::atoi(argv[2]) : 2;
  int* flag = nullptr;
  int* pinned = nullptr;
  cudaMalloc(&flag, 2 * sizeof(int));
  cudaMemset(flag, 0, 2 * sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 0;
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  std::thread helper;

  const std::map<std::string, std::function<void()>> cases{
      {"flag", [&] { await_flag<<<blocks, 64>>>(flag); }},
      {"counted_polls", [&] { count_polls<<<blocks, 64>>>(flag); }},
      {"backing_off", [&] { back_off<<<blocks, 64>>>(flag); }},
      {"kept_lock", [&] { keep_lock<<<blocks, 64>>>(flag); }},
      {"shared_flag", [&] { await_shared_flag<<<blocks, 128>>>(); }},
      {"grid_too_large", [&] { meet_all_blocks<<<10000, 64>>>(flag); }},
      {"raised_too_late",
       [&] {
         await_flag<<<1, 1>>>(flag);
         for (int launch = 0; launch < 5000; ++launch) work_then_raise<<<1, 1>>>(flag, 4);
       }},
      {"count_limit", [&] { give_up_by_count<<<1, 32>>>(flag); }},
      {"short_naps", [&] { take_naps<<<1, 32>>>(256, 1000); }},
      {"long_naps", [&] { take_naps<<<1, 32>>>(3, ~0U); }},
      {"time_limit", [&] { give_up_by_clock<<<1, 32>>>(flag); }},
      {"busy_lock", [&] { share_lock<<<8, 1>>>(flag); }},
      {"memory_alone", [&] { count_in_memory<<<1, 1>>>(flag); }},
      {"other_stream",
       [&] {
         await_flag<<<1, 64, 0, first>>>(flag);
         work_then_raise<<<1, 1, 0, second>>>(flag, 4);
       }},
      {"rare_polls",
       [&] {
         poll_rarely<<<1, 1, 0, first>>>(flag, 300);
         work_then_raise<<<1, 1, 0, second>>>(flag, 4);
       }},
      {"other_thread",
       [&] {
         await_flag<<<1, 1>>>(pinned);
         helper = std::thread(raise_after_a_nap, pinned);
       }},
      {"same_thread",
       [&] {
         await_flag<<<1, 1, 0, first>>>(pinned);
         work_then_raise<<<1, 1, 0, second>>>(flag, 4);
         cudaStreamSynchronize(second);
         *pinned = 1;
       }},
      {"host_function",
       [&] {
         await_flag<<<1, 1, 0, first>>>(pinned);
         cudaStreamAddCallback(
             second, [](cudaStream_t, cudaError_t, void* word) { raise_after_a_nap(word); }, pinned, 0);
       }},
  };
  cases.at(argv[1])();
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  if (helper.joinable()) helper.join();
}
