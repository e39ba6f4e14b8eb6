// Graphs that are built node by node: each kind of node, their shape, clones, updates and user objects.
#include <fstream>
#include <iterator>
#include <string>

#include "graphs.h"

__device__ int symbol;

/// Finishes only if the other side runs meanwhile.
__global__ void meet(volatile int* flags, int side) {
  flags[side] = 1;
  while (flags[1 - side] == 0) {
  }
}

void every_kind() {
  unsigned short* const grid = upload(std::vector<unsigned short>(8));
  int *const number = new_number(), *host = nullptr, pageable = 0;
  EXPECT_OK(cudaMallocHost(&host, sizeof(int)));
  const cudaEvent_t done = new_event();
  const cudaGraph_t graph = new_graph(), child = new_graph();
  add(child, {number, 3}, {add(child, {number, 2, kLong})});

  Nodes n(9);
  const cudaMemsetParams fill{grid, 8, 0x1234, 2, 3, 2};
  const cudaHostNodeParams negate{[](void* value) { *static_cast<int*>(value) *= -1; }, host};
  EXPECT_OK(cudaGraphAddMemsetNode(&n[0], graph, nullptr, 0, &fill));
  EXPECT_OK(cudaGraphAddMemcpyNode1D(&n[1], graph, nullptr, 0, number, &pageable, 4, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaGraphAddEmptyNode(&n[2], graph, &n[0], 2));
  EXPECT_OK(cudaGraphAddChildGraphNode(&n[3], graph, &n[2], 1, child));
  EXPECT_OK(cudaGraphAddMemcpyNodeToSymbol(&n[4], graph, &n[3], 1, symbol, number, 4, 0, cudaMemcpyDeviceToDevice));
  EXPECT_OK(cudaGraphAddMemcpyNodeFromSymbol(&n[5], graph, &n[4], 1, host, symbol, 4, 0, cudaMemcpyDeviceToHost));
  EXPECT_OK(cudaGraphAddHostNode(&n[6], graph, &n[5], 1, &negate));
  EXPECT_OK(cudaGraphAddEventRecordNode(&n[7], graph, &n[6], 1, done));
  EXPECT_OK(cudaGraphDestroy(child));
  const cudaGraphExec_t executable = instantiate(graph);

  cudaMemsetParams read_fill{};
  cudaMemcpy3DParms read_copy{};
  cudaGraphNodeType type{};
  EXPECT_OK(cudaGraphMemsetNodeGetParams(n[0], &read_fill));
  EXPECT_OK(cudaGraphMemcpyNodeGetParams(n[1], &read_copy));
  EXPECT_OK(cudaGraphNodeGetType(n[3], &type));
  EXPECT(read_fill.width == 3 && read_fill.elementSize == 2 && type == cudaGraphNodeTypeGraph);
  EXPECT(read_copy.srcPtr.ptr == &pageable && read_copy.extent.width == 4 && read_copy.kind == cudaMemcpyHostToDevice);
  EXPECT_STATUS(cudaGraphMemsetNodeGetParams(n[1], &read_fill), cudaErrorInvalidValue);
  EXPECT_OK(cudaGraphDestroy(graph));

  for (pageable = 1; pageable <= 2; ++pageable) {
    EXPECT_OK(cudaGraphLaunch(executable, nullptr));
    EXPECT_OK(cudaEventSynchronize(done));
    EXPECT(*host == -100 * pageable - 23);
  }
  EXPECT(download(grid, 8) == std::vector<unsigned short>{0x1234, 0x1234, 0x1234, 0, 0x1234, 0x1234, 0x1234, 0});
}

void order() {
  int *const number = new_number(), *flags = upload(std::vector<int>(2));
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t first = add(graph, {number, 1, kLong});
  Nodes sides(2);
  for (int side = 0; side < 2; ++side) {
    void* arguments[] = {&flags, &side};
    const cudaKernelNodeParams kernel{reinterpret_cast<void*>(meet), 1, 1, 0, arguments, nullptr};
    EXPECT_OK(cudaGraphAddKernelNode(&sides[side], graph, &first, 1, &kernel));
  }
  add(graph, {number, 2}, sides);
  const cudaGraphExec_t executable = instantiate(graph);

  // Launches of one executable follow each other, even in different streams.
  const cudaStream_t one = new_stream(), other = new_stream();
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaGraphLaunch(executable, one));
  EXPECT_OK(cudaGraphLaunch(executable, other));
  EXPECT_OK(cudaGraphExecDestroy(executable));
  append<<<1, 1, 0, other>>>(number, 3);
  EXPECT(take(number) == 12123);

  const cudaEvent_t earlier = new_event();
  const cudaGraph_t waiting = new_graph();
  cudaGraphNode_t wait = nullptr;
  EXPECT_OK(cudaGraphAddEventWaitNode(&wait, waiting, nullptr, 0, earlier));
  add(waiting, {number, 5}, {wait});
  const cudaGraphExec_t waiter = instantiate(waiting);
  append<<<1, 1, 0, one>>>(number, 4, kLong);
  EXPECT_OK(cudaEventRecord(earlier, one));
  EXPECT(run(waiter, number) == 45);
}

void shape() {
  int* const number = new_number();
  const cudaGraph_t graph = new_graph();
  const Nodes n{add(graph, {number, 3}), add(graph, {number, 2}), add(graph, {number, 1})};
  EXPECT_OK(cudaGraphAddDependencies(graph, &n[1], &n[0], nullptr, 2));
  EXPECT_STATUS(cudaGraphAddDependencies(graph, &n[1], &n[0], nullptr, 1), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaGraphAddDependencies(graph, &n[0], &n[0], nullptr, 1), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaGraphRemoveDependencies(graph, &n[0], &n[1], nullptr, 1), cudaErrorInvalidValue);
  Nodes found(2, n[0]);
  size_t count = 2;
  EXPECT_OK(cudaGraphGetRootNodes(graph, found.data(), &count));
  EXPECT(count == 1 && found == Nodes{n[2], nullptr});
  EXPECT_OK(cudaGraphNodeGetDependentNodes(n[2], found.data(), nullptr, &count));
  EXPECT(count == 1 && found[0] == n[1]);
  EXPECT(run(instantiate(graph), number) == 123);

  cudaGraph_t clone = nullptr;
  cudaGraphExec_t circular = nullptr;
  EXPECT_OK(cudaGraphClone(&clone, graph));
  EXPECT_OK(cudaGraphAddDependencies(graph, &n[0], &n[2], nullptr, 1));
  EXPECT_STATUS(cudaGraphInstantiate(&circular, graph), cudaErrorInvalidValue);
  EXPECT_OK(cudaGraphNodeFindInClone(&found[0], n[0], clone));
  EXPECT_OK(cudaGraphDestroyNode(found[0]));
  EXPECT(node_count(clone) == 2 && edge_count(clone) == 1 && run(instantiate(clone), number) == 12);

  EXPECT_OK(cudaGraphDebugDotPrint(clone, "graph.dot", 0));
  std::ifstream file("graph.dot");
  const std::string dot(std::istreambuf_iterator<char>(file), {});
  EXPECT(dot.find("digraph") == 0 && dot.find("append") != dot.npos && dot.find("->") == dot.rfind("->"));
  EXPECT_STATUS(cudaGraphDebugDotPrint(clone, "no/such/folder", 0), cudaErrorOperatingSystem);
  std::remove("graph.dot");
}

void updates() {
  int* const number = new_number();
  const cudaGraph_t graph = new_graph(), same = new_graph(), unlinked = new_graph(), other_kind = new_graph();
  const cudaGraphNode_t first = add(graph, {number, 1, kLong}), second = add(graph, {number, 2}, {first});
  const cudaGraphExec_t executable = instantiate(graph);
  EXPECT_OK(cudaGraphKernelNodeSetParams(first, &static_cast<const Append&>(Append(number, 9)).parameters));
  cudaKernelNodeParams kernel{};
  EXPECT_OK(cudaGraphKernelNodeGetParams(first, &kernel));
  EXPECT(kernel.func == reinterpret_cast<void*>(append) && *static_cast<int*>(kernel.kernelParams[1]) == 9);
  EXPECT_OK(cudaGraphLaunch(executable, nullptr));
  EXPECT_OK(cudaGraphExecKernelNodeSetParams(executable, second, &kernel));
  EXPECT(run(executable, number) == 1219);

  EXPECT_OK(cudaGraphNodeSetEnabled(executable, first, 0));
  add(same, {number, 4}, {add(same, {number, 3})});
  cudaGraphExecUpdateResultInfo info{};
  EXPECT_OK(cudaGraphExecUpdate(executable, same, &info));
  EXPECT(run(executable, number) == 4);
  EXPECT_OK(cudaGraphNodeSetEnabled(executable, first, 1));

  add(unlinked, {number, 5});
  add(unlinked, {number, 6});
  EXPECT_STATUS(cudaGraphExecUpdate(executable, unlinked, &info), cudaErrorGraphExecUpdateFailure);
  EXPECT_STATUS(info.result, cudaGraphExecUpdateErrorTopologyChanged);
  cudaGraphNode_t fill = nullptr;
  const cudaMemsetParams zero{number, 0, 0, 4, 1, 1};
  EXPECT_OK(cudaGraphAddMemsetNode(&fill, other_kind, nullptr, 0, &zero));
  add(other_kind, {number, 7}, {fill});
  EXPECT_STATUS(cudaGraphExecUpdate(executable, other_kind, &info), cudaErrorGraphExecUpdateFailure);
  EXPECT(info.result == cudaGraphExecUpdateErrorNodeTypeChanged && info.errorNode == fill);
  EXPECT_STATUS(cudaGraphExecMemsetNodeSetParams(executable, fill, &zero), cudaErrorInvalidValue);
  EXPECT(run(executable, number) == 34);
}

void user_objects() {
  static std::atomic<int> destroyed{0};
  int* const number = new_number();
  const cudaGraph_t graph = new_graph();
  cudaUserObject_t object = nullptr;
  add(graph, {number, 1});
  EXPECT_OK(cudaUserObjectCreate(
      &object, nullptr, [](void*) { ++destroyed; }, 2, cudaUserObjectNoDestructorSync));
  EXPECT_OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  EXPECT_OK(cudaUserObjectRelease(object));
  const cudaGraphExec_t executable = instantiate(graph);
  const cudaStream_t stream = new_stream();
  EXPECT_OK(cudaGraphDestroy(graph));
  {
    Gate gate(stream);
    EXPECT_OK(cudaGraphLaunch(executable, stream));
    EXPECT_OK(cudaGraphExecDestroy(executable));
    EXPECT(destroyed == 0);
  }
  EXPECT(eventually([] { return cudaDeviceSynchronize() == cudaSuccess && destroyed == 1; }));
}

int main() {
  every_kind();
  order();
  shape();
  updates();
  user_objects();
  return verdict();
}
