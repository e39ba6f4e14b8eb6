// The costs of launching kernels, dispatching blocks and copying.
// Usage: launches CURVE [row prefix]
#include <chrono>
#include <functional>
#include <utility>

#include "curve.h"

constexpr int kBatch = 200;

__global__ void do_nothing() {}

__device__ void wait_cycles(long long duration) {
  for (const long long start = clock64(); clock64() - start < duration;) {
  }
}

__global__ void spin(long long duration) { wait_cycles(duration); }

/// For each of a batch of calls. They queue up behind a long kernel, so that the host's speed does not count.
template <typename Enqueue>
double queued_microseconds(Enqueue enqueue, int batch = kBatch) {
  const auto behind_spin = [&](int calls) {
    return microseconds([&] {
      spin<<<1, 1>>>(4'000'000);
      for (int i = 0; i < calls; ++i) enqueue();
    });
  };
  return (behind_spin(batch) - behind_spin(0)) / batch;
}

/// For each of a batch of calls, on the host's own clock, which a simulator does not model.
template <typename Call>
double host_microseconds(Call call) {
  return warm_median([&] {
    CHECK(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kBatch; ++i) call();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kBatch;
  });
}

/// The time for each launch of a graph that holds a batch of what `enqueue` puts in a stream.
template <typename Enqueue>
double graph_microseconds(Enqueue enqueue) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t batch;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < kBatch; ++i) enqueue(stream);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&batch, graph));
  const double time = queued_microseconds([&] { CHECK(cudaGraphLaunch(batch, nullptr)); }, 2) / kBatch;
  CHECK(cudaGraphExecDestroy(batch));
  CHECK(cudaGraphDestroy(graph));
  CHECK(cudaStreamDestroy(stream));
  return time;
}

void call_costs() {
  const DeviceArray<int> word(1);
  int *pinned = nullptr, pageable = 0;
  cudaEvent_t event;
  CHECK(cudaMallocHost(&pinned, sizeof(int)));
  CHECK(cudaEventCreate(&event));
  const auto copy = [](void* to, const void* from) {
    CHECK(cudaMemcpyAsync(to, from, sizeof(int), cudaMemcpyDefault));
  };
  const std::pair<const char*, std::function<void()>> calls[] = {
      {"nothing", [] {}},
      {"empty_kernel", [] { do_nothing<<<1, 1>>>(); }},
      {"record_event", [&] { CHECK(cudaEventRecord(event)); }},
      {"memset_word", [&] { CHECK(cudaMemsetAsync(word.data, 0, sizeof(int))); }},
      {"upload_pinned_word", [&] { copy(word.data, pinned); }},
      {"download_pinned_word", [&] { copy(pinned, word.data); }},
      {"upload_pageable_word", [&] { copy(word.data, &pageable); }}};
  for (const auto& named : calls) {
    const std::function<void()>& call = named.second;
    row([&] { return microseconds(call); }, named.first, "alone_between_events");
    row([&] { return queued_microseconds(call); }, named.first, "queued");
    row([&] { return host_microseconds(call); }, named.first, "host_call");
    const auto call_and_wait = [&] {
      call();
      CHECK(cudaDeviceSynchronize());
    };
    row([&] { return host_microseconds(call_and_wait); }, named.first, "host_call_and_wait");
  }
  const auto launch_in = [](cudaStream_t stream) { do_nothing<<<1, 1, 0, stream>>>(); };
  row([&] { return graph_microseconds(launch_in); }, "empty_kernel", "in_graph");
  CHECK(cudaEventDestroy(event));
  CHECK(cudaFreeHost(pinned));
}

void block_dispatch() {
  for (const int shared_bytes : {0, 48 << 10}) {
    for (const int threads : {32, 128, 256, 512, 1024}) {
      for (int blocks = 1; blocks <= 1 << 18; blocks *= 4) {
        const auto launch = [&] { do_nothing<<<blocks, threads, shared_bytes>>>(); };
        row([&] { return queued_microseconds(launch, blocks < 4096 ? 50 : 5); }, shared_bytes, threads, blocks);
      }
    }
  }
}

__global__ void note_sm(unsigned* sms) {
  if (threadIdx.x == 0) sms[blockIdx.x] = sm_number();
  wait_cycles(20000);
}

/// Where the blocks of a first wave go.
void block_placement() {
  const DeviceArray<unsigned> sms(3 * sm_count());
  for (int run = 0; run < 2; ++run) note_sm<<<sms.size, 256>>>(sms.data);
  const std::vector<unsigned> found = sms.to_host();
  for (size_t block = 0; block < found.size(); ++block) row([&] { return found[block]; }, block);
}

__global__ void scale(const double* in, double* out, int n) {
  const int i = global_thread();
  if (i < n) out[i] = 0.25 * in[i];
}

void small_kernel_launches() {
  const RandomArray<double> first(16 * kMiB), second(first.size);
  double *in = first.data, *out = second.data;
  for (const int threads : {32, 256, 1024}) {
    for (const int n : sizes(4 * kKiB, first.size)) {
      const auto launch = [&](cudaStream_t stream = nullptr) {
        scale<<<ceil_div(n, threads), threads, 0, stream>>>(in, out, n);
        std::swap(in, out);
      };
      const auto launch_batch = [&] {
        for (int i = 0; i < kBatch; ++i) launch();
      };
      row([&] { return microseconds(launch_batch) / kBatch; }, "stream", threads, n);
      row([&] { return graph_microseconds(launch); }, "graph", threads, n);
    }
  }
}

void copies() {
  constexpr size_t kLargest = 64 * kMiB;
  const DeviceArray<char> device(kLargest), other(kLargest);
  std::vector<char> pageable(kLargest, 1);
  char* pinned = nullptr;
  CHECK(cudaMallocHost(&pinned, kLargest));
  const auto rows = [](const char* name, auto enqueue) {
    for (size_t bytes = 64; bytes <= kLargest; bytes *= 4) {
      row([&] { return microseconds([&] { CHECK(enqueue(bytes)); }); }, name, bytes);
    }
  };
  const auto copy_rows = [&](const char* name, void* to, const void* from) {
    rows(name, [&](size_t bytes) { return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault); });
  };
  copy_rows("upload_pinned", device.data, pinned);
  copy_rows("download_pinned", pinned, device.data);
  copy_rows("upload_pageable", device.data, pageable.data());
  copy_rows("download_pageable", pageable.data(), device.data);
  copy_rows("within_device", other.data, device.data);
  rows("memset", [&](size_t bytes) { return cudaMemsetAsync(device.data, 1, bytes); });
  CHECK(cudaFreeHost(pinned));
}

int main(int argc, char** argv) {
  return print_curve(argc, argv,
                     {{"call_costs", "call,timing,us", call_costs},
                      {"block_dispatch", "shared_bytes,block_threads,blocks,us", block_dispatch},
                      {"block_placement", "block,sm", block_placement},
                      {"small_kernel_launches", "mode,block_threads,elements,us", small_kernel_launches},
                      {"copies", "copy,bytes,us", copies}});
}
