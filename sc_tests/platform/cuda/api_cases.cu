// Uses the runtime as programs do, and checks what CUDA's documentation promises. Usage: api_cases CASE
#include <cuda_occupancy.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#define EXPECT(condition) \
  if (!(condition)) std::printf("line %d: %s\n", __LINE__, #condition), std::exit(1)
#define OK(call) EXPECT((call) == cudaSuccess)

struct Mixed {
  char small;
  double large;
  short last;
};

__constant__ int factors[3] = {2, 3, 5};
__device__ int total = 100;

__global__ void append(int* number, int digit, int idle_cycles = 0) {
  for (const long long start = clock64(); clock64() - start < idle_cycles;) {
  }
  *number = *number * 10 + digit;
}
__global__ void add_factors() { atomicAdd(&total, factors[threadIdx.x]); }
__global__ void add_arguments(char first, Mixed mixed, double* sum) {
  *sum = first + mixed.small + mixed.large + mixed.last;
}
__global__ void reverse(int* values, int count) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = values[i];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = staged[count - 1 - i];
}
__global__ void say(const char* word, int number) { printf("%s %d %.2f\n", word, number, number / 4.0); }
__global__ void store_by_thread_5(int* where) {
  if (threadIdx.x == 5) *where = 1;
}
__global__ void copy_word(int* target, const int* source) { *target = *source; }
__global__ void insist_on_zero(int value) { assert(value == 0); }
__global__ void part_at_barriers() {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;");
  } else {
    asm volatile("bar.sync 2, 64;");
  }
}
__global__ void await(volatile int* flag) {
  while (*flag == 0) {
  }
}

constexpr int kLong = 50000;  // Cycles; far more than a launch takes.

template <typename T>
T* zeros(size_t count = 1) {
  T* pointer = nullptr;
  OK(cudaMalloc(&pointer, count * sizeof(T)));
  OK(cudaMemset(pointer, 0, count * sizeof(T)));
  return pointer;
}

template <typename T>
T fetch(const T* pointer) {
  T value{};
  OK(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

void copies() {
  int *first = zeros<int>(), *second = zeros<int>(), *pinned = nullptr, start = 7, end = 0;
  OK(cudaMallocHost(&pinned, 2 * sizeof(int)));
  EXPECT(type_of(first) == cudaMemoryTypeDevice && type_of(pinned + 1) == cudaMemoryTypeHost);
  EXPECT(type_of(&start) == cudaMemoryTypeUnregistered);
  OK(cudaMemcpyAsync(first, &start, sizeof(int), cudaMemcpyDefault));
  append<<<1, 1>>>(first, 1, kLong);
  OK(cudaMemcpy(second, first, sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaMemcpyAsync(pinned, second, sizeof(int), cudaMemcpyDeviceToHost));
  EXPECT(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  append<<<1, 1>>>(pinned, 2);
  OK(cudaMemcpy(&end, pinned, sizeof(int), cudaMemcpyHostToHost));
  EXPECT(end == 712);
  OK(cudaFreeHost(pinned));
  OK(cudaFree(first));
  OK(cudaFree(nullptr));
}

void pitched_copies() {
  char text[] = "abcdefghijkl", back[13] = {};
  cudaPitchedPtr box{};
  OK(cudaMalloc3D(&box, {3, 2, 2}));
  EXPECT(box.pitch >= 3 && box.pitch % 256 == 0);
  OK(cudaMemcpy2D(box.ptr, box.pitch, text, 3, 3, 4, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(static_cast<char*>(box.ptr) + 1, box.pitch, '-', 1, 3));
  OK(cudaMemcpy2DAsync(back, 3, box.ptr, box.pitch, 3, 4, cudaMemcpyDefault));
  EXPECT(std::strcmp(back, "a-cd-fg-ijkl") == 0);

  cudaMemcpy3DParms corner{};
  corner.srcPtr = box;
  corner.srcPos = {2, 1, 0};
  corner.dstPtr = {back, 1, 1, 1};
  corner.extent = {1, 1, 2};
  corner.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&corner));
  EXPECT(back[0] == 'f' && back[1] == 'l');
  EXPECT(cudaMemcpy2D(back, 2, box.ptr, box.pitch, 3, 2, cudaMemcpyDefault) == cudaErrorInvalidPitchValue);
}

void symbols() {
  const int seven = 7;
  int sum = 0, *address = nullptr;
  size_t bytes = 0;
  OK(cudaMemcpyToSymbol(factors, &seven, sizeof seven, sizeof(int)));
  add_factors<<<1, 3>>>();
  OK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), total));
  OK(cudaGetSymbolSize(&bytes, factors));
  EXPECT(sum == 114 && fetch(address) == 114 && bytes == 12);
  EXPECT(cudaMemcpyToSymbol(factors, &seven, sizeof seven, 9) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol(sum, &seven, sizeof seven) == cudaErrorInvalidSymbol);

  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  EXPECT(sum == 100);
}

void launches() {
  double* sum = zeros<double>();
  add_arguments<<<1, 1>>>(1, {20, 0.5, 300}, sum);
  EXPECT(fetch(sum) == 321.5);

  int count = 15000;  // More than 48 KiB.
  int* values = zeros<int>(count);
  cudaLaunchConfig_t config{1, 1};
  OK(cudaLaunchKernelEx(&config, append, values, 9, 0));
  void* arguments[] = {&values, &count};
  EXPECT(cudaLaunchKernel(reverse, 1, 256, arguments, count * sizeof(int)) == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, count * sizeof(int)));
  OK(cudaLaunchKernel(reverse, 1, 256, arguments, count * sizeof(int)));
  EXPECT(fetch(values) == 0 && fetch(values + count - 1) == 9);
}

/// Against NVIDIA's own calculator, which is a header and needs no GPU.
void occupancy() {
  cudaDeviceProp gpu{};
  cudaFuncAttributes kernel{};
  OK(cudaGetDeviceProperties(&gpu, 0));
  OK(cudaFuncGetAttributes(&kernel, reverse));
  const cudaOccDeviceProp their_gpu(gpu);
  const cudaOccFuncAttributes their_kernel(kernel);
  const cudaOccDeviceState state;
  for (const int threads : {1, 96, 200, 1024}) {
    for (const size_t shared_bytes : {0, 3000, 20000, 49152}) {
      int blocks = 0;
      cudaOccResult expected{};
      OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, threads, shared_bytes));
      EXPECT(cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &their_gpu, &their_kernel, &state, threads,
                                                     shared_bytes) == CUDA_OCC_SUCCESS);
      if (blocks == expected.activeBlocksPerMultiprocessor) continue;
      std::printf("%d threads, %zu bytes: %d blocks, not %d\n", threads, shared_bytes, blocks,
                  expected.activeBlocksPerMultiprocessor);
    }
  }
}

void properties() {
  cudaDeviceProp gpu{};
  int khz = 0, sms = 0;
  OK(cudaGetDeviceProperties(&gpu, 0));
  OK(cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0));
  OK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  std::printf("%s, %d.%d, %d SMs, %d kHz, %zu MiB\n", gpu.name, gpu.major, gpu.minor, sms, khz,
              gpu.totalGlobalMem >> 20);
}

void events() {
  int* number = zeros<int>();
  cudaStream_t slow = nullptr, other = nullptr;
  cudaEvent_t before = nullptr, after = nullptr;
  float milliseconds = 0;
  OK(cudaStreamCreateWithFlags(&slow, cudaStreamNonBlocking));
  OK(cudaStreamCreate(&other));
  OK(cudaEventCreate(&before));
  OK(cudaEventCreate(&after));
  OK(cudaDeviceSynchronize());
  OK(cudaEventRecord(before, slow));
  append<<<1, 1, 0, slow>>>(number, 2, 20 * kLong);
  OK(cudaEventRecord(after, slow));
  append<<<1, 1>>>(number, 1);
  OK(cudaStreamWaitEvent(other, after));
  append<<<1, 1, 0, other>>>(number, 3);
  EXPECT(cudaEventElapsedTime(&milliseconds, before, after) == cudaErrorNotReady);
  while (cudaEventQuery(after) == cudaErrorNotReady) {
  }
  OK(cudaGetLastError());
  OK(cudaEventElapsedTime(&milliseconds, before, after));
  EXPECT(fetch(number) == 123);
  std::printf("%f\n", milliseconds);
  OK(cudaStreamDestroy(other));
  EXPECT(cudaStreamSynchronize(other) == cudaErrorInvalidResourceHandle);
}

void errors() {
  int *number = zeros<int>(), host[2] = {};
  append<<<1, 1025>>>(number, 1);
  OK(cudaDeviceSynchronize());
  std::thread([] { OK(cudaPeekAtLastError()); }).join();
  EXPECT(cudaPeekAtLastError() == cudaErrorInvalidConfiguration);
  EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
  OK(cudaGetLastError());

  void* huge = host;
  EXPECT(cudaMalloc(&huge, size_t{1} << 50) == cudaErrorMemoryAllocation && huge == nullptr);
  EXPECT(cudaSetDevice(1) == cudaErrorInvalidDevice);
  EXPECT(cudaFree(host) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(host, number, sizeof host, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(host, number, sizeof(int), cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  EXPECT(cudaLaunchKernel(errors, 1, 1, nullptr) == cudaErrorInvalidDeviceFunction);
  EXPECT(std::strcmp(cudaGetErrorName(cudaErrorCapturedEvent), "cudaErrorCapturedEvent") == 0);
  EXPECT(std::strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
  EXPECT(fetch(number) == 0);
}

/// A real driver may crash on these.
void bad_handles() {
  const auto graph = reinterpret_cast<cudaGraph_t>(77);
  const auto node = reinterpret_cast<cudaGraphNode_t>(77);
  const auto stream = reinterpret_cast<cudaStream_t>(77);
  const auto pool = reinterpret_cast<cudaMemPool_t>(77);
  cudaGraph_t sound = nullptr;
  cudaGraphNode_t added = nullptr;
  cudaGraphExec_t executable = nullptr;
  void* pointer = nullptr;
  OK(cudaGraphCreate(&sound, 0));
  for (const cudaError_t error :
       {cudaGraphInstantiate(&executable, graph), cudaGraphLaunch(executable, nullptr), cudaGraphDestroyNode(node),
        cudaGraphAddEmptyNode(&added, sound, &node, 1), cudaGraphAddEmptyNode(&added, sound, nullptr, 1),
        cudaGraphAddKernelNode(&added, sound, nullptr, 0, nullptr), cudaGraphGetNodes(sound, &added, nullptr),
        cudaGraphAddChildGraphNode(&added, sound, nullptr, 0, graph), cudaMemPoolDestroy(pool),
        cudaMallocFromPoolAsync(&pointer, 4, pool, nullptr), cudaUserObjectRelease(nullptr)}) {
    EXPECT(error == cudaErrorInvalidValue);
  }
  for (const cudaError_t error :
       {cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaMallocAsync(&pointer, 4, stream),
        cudaLaunchHostFunc(stream, std::free, nullptr)}) {
    EXPECT(error == cudaErrorInvalidResourceHandle);
  }
  EXPECT(fetch(zeros<int>()) == 0);
}

/// More than Linux allows a process mappings.
void many_managed() {
  int* last = nullptr;
  for (int i = 0; i < 70000; ++i) OK(cudaMallocManaged(&last, sizeof(int)));
  append<<<1, 1>>>(last, 5);
  EXPECT(fetch(last) == 5);
}

void host_function() {
  int* number = nullptr;
  OK(cudaMallocManaged(&number, sizeof(int)));
  for (int i = 0; i < 3; ++i) {
    append<<<1, 1>>>(number, 1);
    OK(cudaLaunchHostFunc(
        nullptr, [](void* value) { ++*static_cast<int*>(value); }, number));
  }
  EXPECT(fetch(number) == 222);
}

void conditional_node() {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
  OK(cudaGraphCreate(&graph, 0));
  EXPECT(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters) == cudaErrorNotSupported);
}

void threads() {
  std::vector<std::thread> workers;
  for (int digit = 1; digit <= 4; ++digit) {
    workers.emplace_back([digit] {
      int* number = zeros<int>();
      for (int i = 0; i < 5; ++i) append<<<1, 1, 0, cudaStreamPerThread>>>(number, digit, 1000);
      EXPECT(fetch(number) == 11111 * digit);
    });
  }
  for (std::thread& worker : workers) worker.join();
}

// The GPU has 65,536 streams, so those of threads that have exited must come back.
void more_threads_than_streams() {
  int* word = nullptr;
  OK(cudaMalloc(&word, sizeof *word));
  for (int i = 0; i < 66'000; ++i) {
    std::thread([word] {
      OK(cudaMemsetAsync(word, 0, sizeof *word, cudaStreamPerThread));
      OK(cudaStreamSynchronize(cudaStreamPerThread));
    }).join();
  }
}

void forked_child() {
  int* number = zeros<int>();
  append<<<1, 1>>>(number, 4);
  if (fork() == 0) std::exit(cudaDeviceSynchronize() == cudaErrorInitializationError ? 0 : 1);
  int status = -1;
  wait(&status);
  EXPECT(status == 0 && fetch(number) == 4);
}

/// The last kernel is still queued when main() returns, and a destructor then uses the device.
void printing() {
  static struct Word {
    char* text = zeros<char>(8);
    ~Word() { say<<<1, 1>>>(text, 3); }
  } word;
  OK(cudaMemcpy(word.text, "kernel", 7, cudaMemcpyHostToDevice));
  say<<<1, 1>>>(word.text, 1);
  std::puts("host before");
  OK(cudaDeviceSynchronize());
  std::puts("host after");
  say<<<1, 1>>>(word.text, 2);
}

/// Runs a sound kernel and then `mistake`, and prints the error if it is sticky.
void go_wrong(void (*mistake)(int* values)) {
  int* values = zeros<int>(100);
  append<<<1, 1>>>(values, 1);
  std::printf("%p\n", values);
  mistake(values);
  const cudaError_t error = cudaDeviceSynchronize();
  EXPECT(cudaGetLastError() == error && cudaGetLastError() == error && cudaMalloc(&values, 4) == error);
  int count = 0;
  OK(cudaGetDeviceCount(&count));
  std::puts(cudaGetErrorName(error));
}

void read_just_outside(int* values) {
  for (int i = 0; i < 2; ++i) copy_word<<<2, 64>>>(values, values + 100);
}

void unsupported() {
  cudaIpcMemHandle_t handle;
  EXPECT(cudaIpcGetMemHandle(&handle, zeros<int>()) == cudaErrorNotSupported);
  EXPECT(cudaGetLastError() == cudaErrorNotSupported);
}

void poll_for_ever() {
  int *flag = zeros<int>(), seen = 0;
  append<<<1, 1>>>(flag, 0);
  await<<<1, 1>>>(flag);
  while (seen == 0) cudaMemcpy(&seen, flag, sizeof seen, cudaMemcpyDeviceToHost);
}

const struct {
  const char* name;
  void (*run)();
} kCases[] = {
    {"copies", copies},
    {"pitched_copies", pitched_copies},
    {"symbols", symbols},
    {"launches", launches},
    {"occupancy", occupancy},
    {"properties", properties},
    {"events", events},
    {"errors", errors},
    {"bad_handles", bad_handles},
    {"many_managed", many_managed},
    {"host_function", host_function},
    {"conditional_node", conditional_node},
    {"threads", threads},
    {"more_threads_than_streams", more_threads_than_streams},
    {"forked_child", forked_child},
    {"printing", printing},
    {"unsupported", unsupported},
    {"poll_for_ever", poll_for_ever},
    {"read_just_outside", [] { go_wrong(read_just_outside); }},
    {"store_outside", [] { go_wrong([](int* values) { store_by_thread_5<<<1, 8>>>(values + 102); }); }},
    {"store_misaligned", [] { go_wrong([](int* values) { store_by_thread_5<<<1, 8>>>((int*)((char*)values + 2)); }); }},
    {"failed_assertion", [] { go_wrong([](int*) { insist_on_zero<<<1, 1>>>(1); }); }},
    {"parted_barriers", [] { go_wrong([](int*) { part_at_barriers<<<1, 64>>>(); }); }}};

int main(int argc, char** argv) {
  for (const auto& each : kCases) {
    if (argc != 2 || std::strcmp(argv[1], each.name) != 0) continue;
    each.run();
    return 0;
  }
  std::puts("no such case");
  return 1;
}
