// Graphs that are captured from streams, the mistakes that spoil a capture, and memory that graphs allocate.
#include <cstdint>

#include "graphs.h"

cudaStream_t origin, other;
int* number;

void begin(cudaStream_t stream = origin, cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
  EXPECT_OK(cudaStreamBeginCapture(stream, mode));
}

cudaGraph_t end(cudaStream_t stream = origin) {
  cudaGraph_t graph = nullptr;
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaError_t end_badly(cudaStream_t stream = origin) {
  cudaGraph_t graph = nullptr;
  return cudaStreamEndCapture(stream, &graph);
}

cudaStreamCaptureStatus status_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  EXPECT_OK(cudaStreamIsCapturing(stream, &status));
  return status;
}

cudaError_t link(cudaStream_t from, cudaStream_t to) {
  const cudaEvent_t event = new_event();
  EXPECT_OK(cudaEventRecord(event, from));
  return cudaStreamWaitEvent(to, event);
}

void fork_and_join() {
  int *const side = new_number(), *host = nullptr;
  EXPECT_OK(cudaMallocHost(&host, sizeof(int)));
  begin();
  EXPECT_OK(cudaMemsetAsync(side, 0, sizeof(int), origin));
  EXPECT_OK(link(origin, other));
  append<<<1, 1, 0, other>>>(side, 7, kLong);
  append<<<1, 1, 0, origin>>>(number, 1);
  EXPECT(status_of(other) == cudaStreamCaptureStatusActive);
  EXPECT_OK(link(other, origin));
  EXPECT_OK(cudaMemcpyAsync(host, side, sizeof(int), cudaMemcpyDeviceToHost, origin));
  EXPECT_OK(cudaLaunchHostFunc(
      origin, [](void* value) { ++*static_cast<int*>(value); }, host));

  // A library adds a node of its own.
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* frontier = nullptr;
  size_t count = 0;
  EXPECT_OK(cudaStreamGetCaptureInfo(origin, &status, nullptr, &graph, &frontier, nullptr, &count));
  cudaGraphNode_t added = add(graph, {number, 2}, Nodes(frontier, frontier + count));
  EXPECT_OK(cudaStreamUpdateCaptureDependencies(origin, &added, nullptr, 1, cudaStreamSetCaptureDependencies));
  EXPECT(end() == graph && node_count(graph) == 6 && edge_count(graph) == 6);
  EXPECT(status_of(other) == cudaStreamCaptureStatusNone && take(number) == 0);

  const cudaEvent_t done = new_event();
  EXPECT_OK(cudaStreamBeginCaptureToGraph(other, graph, &added, nullptr, 1, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, other>>>(number, 3);
  EXPECT_OK(cudaEventRecordWithFlags(done, other, cudaEventRecordExternal));
  EXPECT(end(other) == graph && node_count(graph) == 8);
  EXPECT(run(instantiate(graph), number) == 123 && *host == 8);
}

#define EXPECT_SPOILS(call, status)                                     \
  begin();                                                              \
  append<<<1, 1, 0, origin>>>(number, 9);                               \
  EXPECT_OK(cudaEventRecord(inside, origin));                           \
  EXPECT_STATUS(call, status);                                          \
  EXPECT_STATUS(status_of(origin), cudaStreamCaptureStatusInvalidated); \
  EXPECT_STATUS(end_badly(), cudaErrorStreamCaptureInvalidated)

void mistakes() {
  const cudaEvent_t inside = new_event(), outside = new_event();
  const cudaGraphExec_t executable = instantiate(new_graph());
  void* pointer = nullptr;
  int value = 0;
  EXPECT_OK(cudaEventRecord(outside, other));
  EXPECT_STATUS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal),
                cudaErrorStreamCaptureUnsupported);
  EXPECT_STATUS(end_badly(), cudaErrorIllegalState);
  EXPECT_SPOILS(cudaStreamSynchronize(origin), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaStreamQuery(origin), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaStreamSynchronize(other), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaEventQuery(outside), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaMallocAsync(&pointer, 4, other), cudaErrorStreamCaptureUnsupported);
  cudaGetLastError();
  EXPECT_SPOILS((append<<<1, 1, 1 << 20, origin>>>(number, 9), cudaGetLastError()), cudaErrorInvalidValue);
  EXPECT_SPOILS(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaMalloc(&pointer, 4), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaFree(number), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaStreamAddCallback(
                    origin, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0),
                cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaGraphLaunch(executable, origin), cudaErrorStreamCaptureUnsupported);
  EXPECT_SPOILS(cudaMemcpy(&value, number, 4, cudaMemcpyDefault), cudaErrorStreamCaptureImplicit);
  EXPECT_SPOILS(cudaEventQuery(inside), cudaErrorCapturedEvent);
  EXPECT_SPOILS(cudaStreamWaitEvent(origin, outside), cudaErrorStreamCaptureIsolation);
  EXPECT_STATUS(cudaEventQuery(inside), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamWaitEvent(other, inside), cudaErrorInvalidValue);

  begin();
  EXPECT_STATUS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal), cudaErrorIllegalState);
  EXPECT_OK(link(origin, other));
  append<<<1, 1, 0, other>>>(number, 9);
  EXPECT_STATUS(end_badly(), cudaErrorStreamCaptureUnjoined);

  begin();
  EXPECT_OK(link(origin, other));
  EXPECT_STATUS(end_badly(other), cudaErrorStreamCaptureUnmatched);
  EXPECT_STATUS(cudaMemsetAsync(number, 0, 4, origin), cudaErrorStreamCaptureInvalidated);
  EXPECT_STATUS(end_badly(), cudaErrorStreamCaptureInvalidated);

  begin(origin);
  begin(other);
  EXPECT_STATUS(link(origin, other), cudaErrorStreamCaptureMerge);
  EXPECT_STATUS(end_badly(origin), cudaErrorStreamCaptureInvalidated);
  EXPECT_STATUS(end_badly(other), cudaErrorStreamCaptureInvalidated);
  EXPECT(take(number) == 0);
}

void modes() {
  void* pointer = nullptr;
  begin(origin, cudaStreamCaptureModeRelaxed);
  EXPECT_OK(cudaMalloc(&pointer, 4));
  std::thread([] { end(); }).join();

  begin(origin, cudaStreamCaptureModeThreadLocal);
  std::thread([&] { EXPECT_OK(cudaMalloc(&pointer, 4)); }).join();
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  EXPECT_OK(cudaThreadExchangeStreamCaptureMode(&mode));
  EXPECT_OK(cudaMalloc(&pointer, 4));
  EXPECT_OK(cudaThreadExchangeStreamCaptureMode(&mode));
  end();

  begin();
  std::thread([] { EXPECT_STATUS(end_badly(), cudaErrorStreamCaptureWrongThread); }).join();
  EXPECT_STATUS(status_of(origin), cudaStreamCaptureStatusNone);
}

uint64_t graph_bytes(cudaGraphMemAttributeType attribute) {
  uint64_t bytes = 1;
  EXPECT_OK(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
  return bytes;
}

void allocations() {
  int *scratch = nullptr, *kept = nullptr;
  begin();
  EXPECT_OK(cudaMallocAsync(&scratch, 1 << 20, origin));
  EXPECT_OK(cudaMallocAsync(&kept, sizeof(int), origin));
  EXPECT_OK(cudaMemsetAsync(scratch, 0, sizeof(int), origin));
  append<<<1, 1, 0, origin>>>(scratch, 6);
  EXPECT_OK(cudaMemcpyAsync(kept, scratch, sizeof(int), cudaMemcpyDeviceToDevice, origin));
  EXPECT_OK(cudaFreeAsync(scratch, origin));
  const cudaGraph_t graph = end();

  cudaGraph_t clone = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t executable = instantiate(graph), second = nullptr;
  EXPECT_STATUS(cudaGraphClone(&clone, graph), cudaErrorNotSupported);
  EXPECT_STATUS(cudaGraphInstantiate(&second, graph), cudaErrorNotSupported);
  EXPECT_STATUS(cudaGraphAddMemFreeNode(&node, new_graph(), nullptr, 0, number), cudaErrorInvalidValue);
  EXPECT(run(executable, kept) == 6 && graph_bytes(cudaGraphMemAttrReservedMemCurrent) >= 1 << 20);
  EXPECT_STATUS(cudaGraphLaunch(executable, nullptr), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeAsync(kept, nullptr));
  EXPECT(run(executable, kept) == 6);
  EXPECT_OK(cudaFree(kept));
  EXPECT_OK(cudaGraphExecDestroy(executable));

  executable = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  EXPECT(run(executable, kept) == 6 && run(executable, kept) == 6);
  const cudaGraph_t freeing = new_graph();
  EXPECT_OK(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, kept));
  run(instantiate(freeing), number);
  EXPECT_OK(cudaDeviceGraphMemTrim(0));
  EXPECT(graph_bytes(cudaGraphMemAttrReservedMemCurrent) == 0);
}

int main() {
  origin = new_stream(cudaStreamDefault);
  other = new_stream(cudaStreamDefault);
  number = new_number();
  fork_and_join();
  mistakes();
  modes();
  allocations();
  return verdict();
}
