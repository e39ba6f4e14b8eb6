// The host's side of the tutorial's two programs.
#pragma once

#include <cstdio>
#include <vector>

constexpr int kRows = 1024;
constexpr int kColumns = 1024;
constexpr int kLanes = 32;
constexpr int kSteps = kColumns / kLanes;

inline int run_and_check(void (*kernel)(const float*, float*)) {
  std::vector<float> matrix(kRows * kColumns);
  std::vector<float> expected(kRows);
  for (int i = 0; i < kRows * kColumns; ++i) {
    matrix[i] = i % 13;  // Small whole numbers add up exactly in any order.
    expected[i / kColumns] += matrix[i];
  }

  float* device_matrix = nullptr;
  float* device_sums = nullptr;
  std::vector<float> sums(kRows);
  cudaMalloc(&device_matrix, matrix.size() * sizeof(float));
  cudaMalloc(&device_sums, sums.size() * sizeof(float));
  cudaMemcpy(device_matrix, matrix.data(), matrix.size() * sizeof(float), cudaMemcpyHostToDevice);
  kernel<<<kRows, kLanes>>>(device_matrix, device_sums);
  cudaMemcpy(sums.data(), device_sums, sums.size() * sizeof(float), cudaMemcpyDeviceToHost);

  std::puts(sums == expected ? "PASS" : "FAIL");
  return sums == expected ? 0 : 1;
}
