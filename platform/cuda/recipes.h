// From the parameters of each kind of graph node to its operation. A recipe refers to what it was given.
#pragma once

#include "warpline/cuda/nodes.h"

namespace warpline::cuda::recipes {

Recipe kernel(const cudaKernelNodeParams* parameters);
Recipe copy(const cudaMemcpy3DParms* parameters);
Recipe copy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind);
Recipe to_symbol(const void* symbol, const void* source, size_t bytes, size_t offset, cudaMemcpyKind kind);
Recipe from_symbol(void* target, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind);
Recipe fill(const cudaMemsetParams* parameters);
Recipe host(const cudaHostNodeParams* parameters);
Recipe child(cudaGraph_t graph);
Recipe empty();
Recipe record(cudaEvent_t event);
Recipe wait(cudaEvent_t event);
/// Gives the address in `dptr`.
Recipe allocate(cudaMemAllocNodeParams* parameters);
Recipe free(void* pointer);
Recipe any(cudaGraphNodeParams* parameters);

}  // namespace warpline::cuda::recipes
