// Each thread evaluates an expression tree of virtual nodes, then sorts its results by recursive quicksort.
// Usage: virtual_calls [threads]
#include <algorithm>
#include <new>

#include "../extra/check.h"

constexpr int kNodes = 15, kValues = 8, kBlock = 128;

struct Expression {
  const Expression *left, *right;
  __host__ __device__ virtual unsigned evaluate(unsigned x) const = 0;
};
struct Leaf : Expression {
  __host__ __device__ unsigned evaluate(unsigned x) const override { return x * 2654435761u >> 7; }
};
struct Sum : Expression {
  __host__ __device__ unsigned evaluate(unsigned x) const override {
    return left->evaluate(x) + right->evaluate(x + 1);
  }
};
struct Product : Expression {
  __host__ __device__ unsigned evaluate(unsigned x) const override { return left->evaluate(x) * right->evaluate(~x); }
};
/// Lanes go different ways here.
struct Choice : Expression {
  __host__ __device__ unsigned evaluate(unsigned x) const override {
    return (x % 3 == 0 ? left : right)->evaluate(x / 2);
  }
};

struct Tree {
  alignas(Expression) char nodes[kNodes][sizeof(Sum)];

  __host__ __device__ const Expression* at(int index) const {
    return reinterpret_cast<const Expression*>(nodes[index]);
  }
  __host__ __device__ void build() {
    for (int i = 0; i < kNodes; ++i) {
      Expression* node = nullptr;
      if (i >= kNodes / 2) {
        new (nodes[i]) Leaf;
        continue;
      }
      if (i % 3 == 0) node = new (nodes[i]) Sum;
      if (i % 3 == 1) node = new (nodes[i]) Product;
      if (i % 3 == 2) node = new (nodes[i]) Choice;
      node->left = at(2 * i + 1);
      node->right = at(2 * i + 2);
    }
  }
};

__device__ __noinline__ void exchange(unsigned& a, unsigned& b) {
  const unsigned old = a;
  a = b;
  b = old;
}

__device__ __noinline__ int quicksort(unsigned* values, int count) {
  if (count < 2) return 0;
  int below = 0;
  for (int i = 0; i < count - 1; ++i) {
    if (values[i] < values[count - 1]) exchange(values[i], values[below++]);
  }
  exchange(values[below], values[count - 1]);
  return 1 + max(quicksort(values, below), quicksort(values + below + 1, count - below - 1));
}

__global__ void build_tree(Tree* tree) { tree->build(); }

__global__ void median_of_results(const Tree* tree, int threads, unsigned* medians) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= threads) return;
  unsigned values[kValues];
  for (int i = 0; i < kValues; ++i) values[i] = tree->at(0)->evaluate(thread * kValues + i);
  quicksort(values, kValues);
  medians[thread] = values[kValues / 2];
}

int main(int argc, char** argv) {
  const int threads = arg(argc, argv, 1, 4096);
  DeviceArray<Tree> tree(1);
  DeviceArray<unsigned> medians(threads);
  build_tree<<<1, 1>>>(tree.data);
  median_of_results<<<ceil_div(threads, kBlock), kBlock>>>(tree.data, threads, medians.data);
  CHECK(cudaGetLastError());

  Tree reference;
  reference.build();
  std::vector<unsigned> want(threads);
  for (int thread = 0; thread < threads; ++thread) {
    unsigned values[kValues];
    for (int i = 0; i < kValues; ++i) values[i] = reference.at(0)->evaluate(thread * kValues + i);
    std::sort(values, values + kValues);
    want[thread] = values[kValues / 2];
  }
  return check(medians.to_host(), want);
}
