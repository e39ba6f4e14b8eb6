// Runs CUDA programs that were built as shared objects, one after another in one process, since starting CUDA and a
// profiler takes far longer than they do. It stands between them and the runtime, to single out some launches.
//
// Usage: replay SECONDS JOB...
// A job is "LAUNCHES LIBRARY ARGUMENT...", where LAUNCHES is `all` or numbers from 0 with commas. With 0 seconds, those
// launches are shown to the profiler. Otherwise the first of them repeats for that long, which ends its job.
// Lines that start with @ tell what happens.
#include <cuda_profiler_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iterator>
#include <sstream>
#include <string>

#include "../workloads/common.h"

namespace {

using Clock = std::chrono::steady_clock;
using Launch = std::function<cudaError_t(cudaStream_t)>;

struct JobIsOver {};

double repeat_seconds = 0;
std::string chosen_launches;
int next_launch = 0;

bool is_chosen(int launch) {
  return chosen_launches == "all" ||
         (',' + chosen_launches + ',').find(',' + std::to_string(launch) + ',') != std::string::npos;
}

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

double seconds_for_one(const Launch& launch, cudaStream_t stream) {
  CHECK(launch(stream));  // The first loads the code.
  CHECK(cudaDeviceSynchronize());
  const auto start = Clock::now();
  CHECK(launch(stream));
  CHECK(cudaDeviceSynchronize());
  return seconds_since(start);
}

/// From a graph, so that the host's speed leaves no gaps between short kernels.
void repeat(const Launch& launch) {
  constexpr double kGraphSeconds = 0.01;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t batch;
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaStreamCreate(&stream));
  const int batch_size = std::clamp(kGraphSeconds / seconds_for_one(launch, stream), 1.0, 1000.0);
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < batch_size; ++i) CHECK(launch(stream));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&batch, graph));
  CHECK(cudaGraphUpload(batch, stream));
  CHECK(cudaStreamSynchronize(stream));

  const auto start = Clock::now();
  long launches = 0;
  for (; seconds_since(start) < repeat_seconds; launches += batch_size) {
    CHECK(cudaGraphLaunch(batch, stream));
    CHECK(cudaStreamSynchronize(stream));
  }
  const double start_seconds = std::chrono::duration<double>(start.time_since_epoch()).count();
  std::printf("@repeated %ld %.6f %.6f\n", launches, start_seconds, start_seconds + seconds_since(start));
  CHECK(cudaGraphExecDestroy(batch));
  CHECK(cudaGraphDestroy(graph));
  CHECK(cudaStreamDestroy(stream));
}

int run(const std::string& job) {
  std::istringstream text(job);
  text >> chosen_launches;
  std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  void* library = dlopen(argv[0], RTLD_NOW);
  void* program = library ? dlsym(library, "main") : nullptr;
  if (!program) {
    std::puts(dlerror());
    return 127;
  }
  next_launch = 0;
  try {
    return reinterpret_cast<int (*)(int, char**)>(program)(words.size(), argv.data());
  } catch (JobIsOver) {
    return 0;
  }
}

}  // namespace

/// What `<<<>>>` calls.
extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                          size_t shared_bytes, cudaStream_t stream) {
  static const auto original = reinterpret_cast<decltype(&__cudaLaunchKernel)>(dlsym(RTLD_NEXT, __func__));
  const Launch launch = [&](cudaStream_t in) { return original(kernel, grid, block, arguments, shared_bytes, in); };
  const int number = next_launch++;
  if (!is_chosen(number)) return launch(stream);
  std::printf("@launch %d\n", number);
  if (repeat_seconds > 0) {
    repeat(launch);
    throw JobIsOver{};
  }
  CHECK(cudaProfilerStart());
  const cudaError_t result = launch(stream);
  CHECK(cudaProfilerStop());
  return result;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("usage: replay SECONDS JOB...\n", stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  repeat_seconds = std::atof(argv[1]);
  for (int i = 2; i < argc; ++i) {
    std::puts("@job");
    std::printf("@status %d\n", run(argv[i]));
  }
}
