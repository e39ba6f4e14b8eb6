// Names parts of its run in every way. Each kernel is told from the others by its grid.
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>

#include <thread>

extern "C" cudaError_t cudaProfilerStart();
extern "C" CUresult cuProfilerStop();

__global__ void idle() {}

int main() {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  idle<<<1, 1>>>();

  cudaProfilerStart();
  const int outer_depth = nvtxRangePushA("outer \"<b>\"\n\xff");
  idle<<<2, 1>>>();
  const int inner_depth = nvtxRangePushW(L"größe");
  idle<<<3, 1, 0, stream>>>();
  nvtxRangePop();
  cuProfilerStop();

  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t event{NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "step");
  const nvtxRangeId_t step = nvtxDomainRangeStartEx(domain, &event);
  std::thread([&] {
    idle<<<4, 1>>>();
    nvtxDomainRangeEnd(domain, step);
    nvtxMarkA("ended");
  }).join();
  const int in_empty_domain = nvtxDomainRangePop(domain);
  nvtxRangePop();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  idle<<<5, 1, 0, stream>>>();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  nvtxRangePushA("left open");
  cudaGraphLaunch(executable, stream);
  return outer_depth == 0 && inner_depth == 1 && in_empty_domain < 0 ? 0 : 1;
}
