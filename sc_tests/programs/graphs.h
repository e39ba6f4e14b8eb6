// What the tests of graphs share.
#pragma once

#include "ordering.h"

using Nodes = std::vector<cudaGraphNode_t>;

inline cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  EXPECT_OK(cudaGraphCreate(&graph, 0));
  return graph;
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t executable = nullptr;
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

inline size_t node_count(cudaGraph_t graph) {
  size_t count = 0;
  EXPECT_OK(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

inline size_t edge_count(cudaGraph_t graph) {
  size_t count = 0;
  EXPECT_OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  return count;
}

/// The parameters of a node that runs append().
struct Append {
  Append(int* where, int what, int wait = 0) : number(where), digit(what), idle_cycles(wait) {}

  int* number;
  int digit, idle_cycles;
  void* arguments[3] = {&number, &digit, &idle_cycles};
  cudaKernelNodeParams parameters{reinterpret_cast<void*>(append), 1, 1, 0, arguments, nullptr};
};

inline cudaGraphNode_t add(cudaGraph_t graph, const Append& kernel, const Nodes& after = {}) {
  cudaGraphNode_t node = nullptr;
  EXPECT_OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel.parameters));
  return node;
}

/// Launches the executable, and gives the number that it made.
inline int run(cudaGraphExec_t executable, int* number) {
  EXPECT_OK(cudaGraphLaunch(executable, nullptr));
  return take(number);
}
