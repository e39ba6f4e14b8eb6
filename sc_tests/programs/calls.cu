// Recursion, pointers to functions, virtual calls and the device's heap, with lanes that go different ways.
#include <algorithm>
#include <numeric>

#include "check.h"

constexpr int kThreads = 96;

__host__ __device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__host__ __device__ __noinline__ int odd_steps(int n);
__host__ __device__ __noinline__ int even_steps(int n) { return n == 0 ? 1 : 3 * odd_steps(n - 1) % 1001; }
__host__ __device__ __noinline__ int odd_steps(int n) { return n == 0 ? 2 : (even_steps(n - 1) + n) * 7 % 997; }

/// Each level keeps an array of its own, and reads its caller's through a pointer.
__host__ __device__ __noinline__ int nested_sums(const int* outer, int depth) {
  int mine[4];
  for (int i = 0; i < 4; ++i) mine[i] = outer[(i + depth) % 4] * 3 + depth;
  return depth == 0 ? mine[1] : nested_sums(mine, depth - 1) - mine[depth % 4];
}

struct Sample {
  double weight;
  char tag;
  short counts[11];
};

__host__ __device__ __noinline__ Sample advance(Sample sample, int steps) {
  if (steps == 0) return sample;
  sample.counts[steps % 11] += steps;
  sample.weight *= 1.5;
  Sample result = advance(sample, steps - 1);
  result.tag ^= sample.counts[3];
  return result;
}

__host__ __device__ int recursive_answer(int t) {
  const int seeds[4] = {t, 2, t % 3, 5};
  const Sample sample = advance({1.0 + t, 'a', {1, 2, 3}}, t % 5);
  return fibonacci(t % 11) + even_steps(t % 13) + nested_sums(seeds, t % 6) + static_cast<int>(sample.weight) +
         sample.tag + sample.counts[t % 11];
}

__global__ void recurse(int* out) { out[threadIdx.x] = recursive_answer(threadIdx.x); }

using Operation = int (*)(int, int);
__device__ int plus(int a, int b) { return a + b; }
__device__ int times(int a, int b) { return a * b; }
__device__ int ladder(int a, int b) { return a + fibonacci(b); }
__device__ Operation operations[3] = {plus, times};

/// This pointer is made in one kernel and called in another.
__global__ void publish() { operations[2] = ladder; }
__global__ void dispatch(int* out) { out[threadIdx.x] = operations[threadIdx.x % 3](threadIdx.x, 7); }

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
};
struct Pair : Shape {
  Shape *left, *right;
  __device__ Pair(Shape* a, Shape* b) : left(a), right(b) {}
  __device__ ~Pair() override {
    delete left;
    delete right;
  }
  __device__ int area() const override { return left->area() + right->area(); }
};

__global__ void build(Shape** shapes) {
  Shape* shape = new Square(threadIdx.x);
  for (int i = 1; i <= threadIdx.x % 4; ++i) shape = new Pair(shape, new Square(i));
  shapes[threadIdx.x] = shape;
}

__global__ void measure(Shape** shapes, int* out) {
  out[threadIdx.x] = shapes[threadIdx.x]->area();
  delete shapes[threadIdx.x];
}

/// A barrier and a shuffle at every level, reached from two places.
__device__ __noinline__ int fold(int* shared, int span) {
  __syncthreads();
  if (span == 0) return shared[0];
  if (threadIdx.x < span) shared[threadIdx.x] += shared[threadIdx.x + span];
  return __shfl_xor_sync(~0U, fold(shared, span / 2), 1) + 1;
}

__device__ __noinline__ int swap_with_neighbour(int value, int depth) {
  return depth == 0 ? __shfl_xor_sync(~0U, value, 1) : swap_with_neighbour(value + 1, depth - 1) * 2;
}

__global__ void cooperate(int* out) {
  __shared__ int shared[64];
  shared[threadIdx.x] = threadIdx.x;
  const int total = fold(shared, 32);
  out[threadIdx.x] = total + swap_with_neighbour(threadIdx.x, threadIdx.x % 2 * 3);
}

__device__ __noinline__ int sum_of_squares(int count) {
  int* const squares = static_cast<int*>(alloca(count * sizeof(int)));
  for (int i = 0; i < count; ++i) squares[i] = i * i;
  int sum = count > 4 ? sum_of_squares(count - 4) : 0;
  for (int i = 0; i < count; ++i) sum += squares[i];
  return sum;
}

__global__ void use_alloca(int* out) { out[threadIdx.x] = sum_of_squares(threadIdx.x % 10 + 1); }

__global__ void exhaust_heap(int* out) {
  void* const too_much = malloc(size_t{1} << 30);
  void* const some = malloc(1000);
  out[0] = too_much == nullptr && some != nullptr && reinterpret_cast<size_t>(some) % 16 == 0;
  free(some);
  free(nullptr);
}

template <typename Expected>
bool all_threads_give(const int* out, int threads, Expected expected) {
  std::vector<int> wanted(threads);
  for (int t = 0; t < threads; ++t) wanted[t] = expected(t);
  return download(out, threads) == wanted;
}

int main() {
  EXPECT_OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  int* const out = upload(std::vector<int>(kThreads));

  recurse<<<1, kThreads>>>(out);
  EXPECT(all_threads_give(out, kThreads, [](int t) { return recursive_answer(t); }));

  publish<<<1, 1>>>();
  dispatch<<<1, kThreads>>>(out);
  EXPECT(all_threads_give(out, kThreads, [](int t) { return t % 3 == 0 ? t + 7 : (t % 3 == 1 ? t * 7 : t + 13); }));

  Shape** const shapes = upload(std::vector<Shape*>(kThreads));
  build<<<1, kThreads>>>(shapes);
  measure<<<1, kThreads>>>(shapes, out);
  EXPECT(all_threads_give(out, kThreads, [](int t) { return t * t + t % 4 * (t % 4 + 1) * (t % 4 * 2 + 1) / 6; }));

  cooperate<<<1, 64>>>(out);
  EXPECT(all_threads_give(out, 64, [](int t) { return 63 * 32 + 6 + (t % 2 == 0 ? t + 4 : (t - 1) * 8); }));

  use_alloca<<<1, kThreads>>>(out);
  EXPECT(all_threads_give(out, kThreads, [](int t) {
    int sum = 0;
    for (int n = t % 10 + 1; n > 0; n -= 4) sum += (n - 1) * n * (2 * n - 1) / 6;
    return sum;
  }));

  exhaust_heap<<<1, 1>>>(out);
  EXPECT(download(out, 1)[0] == 1);
  return verdict();
}
