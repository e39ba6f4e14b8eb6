// Capturing streams into graphs.
#include "warpline/cuda/nodes.h"
#include "warpline/cuda/runtime.h"
#include "warpline/driver/captures.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

static_assert(int{cudaStreamCaptureModeThreadLocal} == static_cast<int>(CaptureMode::thread_only) &&
              int{cudaStreamCaptureModeRelaxed} == static_cast<int>(CaptureMode::relaxed));

void begin(Device& device, cudaStream_t handle, cudaStreamCaptureMode mode, std::optional<GraphId> graph,
           const std::vector<NodeId>& frontier) {
  require(mode <= cudaStreamCaptureModeRelaxed);
  const StreamId stream = stream_of(device, handle);
  device.captures().begin(stream, device.streams().is_blocking(stream), static_cast<CaptureMode>(mode), graph,
                          frontier);
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call([&](Device& device) { begin(device, stream, mode, {}, {}); });
}

// A captured edge is always a whole dependency, which serves for any that the edge data could ask for.
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return call([&](Device& device) { begin(device, stream, mode, graph_of(graph), nodes_of(dependencies, count)); });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
  return inquire([&](Device& device) {
    require(flags <= cudaStreamSetCaptureDependencies);
    device.captures().extend_frontier(stream_of(device, stream), nodes_of(dependencies, count),
                                      flags == cudaStreamSetCaptureDependencies);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&](Device& device) {
    give_if_wanted(graph, nullptr);
    give_if_wanted(graph, handle_of(device.captures().end(stream_of(device, stream))));
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
  return inquire([&](Device& device) {
    out(status) = cudaStreamCaptureStatusNone;
    const auto progress = device.captures().progress(stream_of(device, stream));
    if (!progress) return;
    *status = progress->spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    give_if_wanted(id, progress->capture);
    give_if_wanted(graph, handle_of(progress->graph));
    give_if_wanted(dependencies, reinterpret_cast<const cudaGraphNode_t*>(progress->frontier.data()));
    give_if_wanted(count, progress->frontier.size());
    if (edges == nullptr) return;
    thread_local std::vector<cudaGraphEdgeData> plain_edges;
    plain_edges.resize(progress->frontier.size());
    *edges = plain_edges.data();
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}
