// Many tiny kernels: half launched one by one into four streams, and half as a graph captured from those.
// Usage: launches [kernels]
#include "../common.h"

constexpr int kStreams = 4, kThreads = 32;
constexpr int kSteps = 25;  // Of each stream in a round.

__host__ __device__ unsigned next(unsigned value, unsigned salt) { return value * 1664525u + salt; }

__global__ void step(unsigned* values, unsigned salt) { values[threadIdx.x] = next(values[threadIdx.x], salt); }

int main(int argc, char** argv) {
  const int rounds = ceil_div(arg(argc, argv, 1, 2000), 2 * kStreams * kSteps);
  std::vector<unsigned> want(kStreams * kThreads);
  for (size_t i = 0; i < want.size(); ++i) want[i] = i;
  DeviceArray<unsigned> values(want);
  cudaStream_t streams[kStreams];
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));
  const auto launch_round = [&] {
    for (int salt = 0; salt < kSteps; ++salt)
      for (int s = 0; s < kStreams; ++s) step<<<1, kThreads, 0, streams[s]>>>(values.data + s * kThreads, salt);
  };

  for (int round = 0; round < rounds; ++round) launch_round();
  CHECK(cudaDeviceSynchronize());

  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  const auto link = [&](cudaStream_t from, cudaStream_t to) {
    CHECK(cudaEventRecord(event, from));
    CHECK(cudaStreamWaitEvent(to, event));
  };
  CHECK(cudaEventCreate(&event));
  CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  for (int s = 1; s < kStreams; ++s) link(streams[0], streams[s]);
  launch_round();
  for (int s = 1; s < kStreams; ++s) link(streams[s], streams[0]);
  CHECK(cudaStreamEndCapture(streams[0], &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  for (int round = 0; round < rounds; ++round) CHECK(cudaGraphLaunch(executable, streams[0]));
  CHECK(cudaGetLastError());

  for (unsigned& value : want)
    for (int i = 0; i < 2 * rounds * kSteps; ++i) value = next(value, i % kSteps);
  return verdict(matches(values.to_host(), want));
}
