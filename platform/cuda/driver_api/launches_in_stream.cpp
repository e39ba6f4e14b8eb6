// Launches of kernels, host functions and graphs.
#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/handles.h"
#include "warpline/cuda/kernel_calls.h"

using namespace warpline::cuda;

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return in_context([&] {
    const CUlaunchConfig& c = out(config);
    const cudaLaunchConfig_t converted{{c.gridDimX, c.gridDimY, c.gridDimZ},
                                       {c.blockDimX, c.blockDimY, c.blockDimZ},
                                       c.sharedMemBytes,
                                       c.hStream,
                                       as<cudaLaunchAttribute*>(c.attrs),
                                       c.numAttrs};
    return call(
        [&](Device& device) { launch(device, converted, stream_of(device, c.hStream), function, arguments, extra); });
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** extra) {
  const CUlaunchConfig config{grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, nullptr, 0};
  return cuLaunchKernelEx(&config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                   CUstream stream, void** arguments) {
  return through(cudaLaunchCooperativeKernel, function, dim3(grid_x, grid_y, grid_z), dim3(block_x, block_y, block_z),
                 arguments, shared_bytes, stream);
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return through(cudaLaunchHostFunc, stream, function, data);
}

#if CUDA_VERSION >= 13020
CUresult cuLaunchHostFunc_v2(CUstream stream, CUhostFn function, void* data, unsigned waiting) {
  return through(cudaLaunchHostFunc_v2, stream, function, data, waiting);
}
#endif

CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) { return through(cudaGraphLaunch, graph, stream); }
CUresult cuGraphUpload(CUgraphExec graph, CUstream stream) { return through(cudaGraphUpload, graph, stream); }

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return through(cudaGraphInstantiateWithParams, executable, graph, parameters);
}
