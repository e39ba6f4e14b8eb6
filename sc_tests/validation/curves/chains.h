// Times one instruction in independent chains. One warp with one chain gives its latency; many give its issue rate.
#pragma once

#include "curve.h"

constexpr int kLoopSteps = 128, kLoops = 16;

/// A `Chain` is made from a 1 that the compiler cannot see. It has step(), and a value() that depends on every step.
template <typename Chain, int kChains>
__global__ void __launch_bounds__(1024) run_chains(const int* ones) {
  Chain chains[kChains];
#pragma unroll
  for (int c = 0; c < kChains; ++c) chains[c] = Chain(ones + 4 * c + threadIdx.x);
  time_block([&] {
#pragma unroll 1
    for (int loop = 0; loop < kLoops; ++loop) {
#pragma unroll
      for (int i = 0; i < kLoopSteps / kChains * kChains; ++i) chains[i % kChains].step();
    }
  });
#pragma unroll
  for (const Chain& chain : chains) keep(chain.value());
}

/// Rows of the name, warps, chains, and SM cycles for each warp's step.
template <typename Chain, int kChains>
void chain_rows(const char* name, std::initializer_list<int> warp_counts) {
  const DeviceArray<int> ones(std::vector<int>(2048, 1));
  for (const int warps : warp_counts) {
    const auto measure = [&] {
      run_chains<Chain, kChains><<<1, warps * kWarp>>>(ones.data);
      return cycles() / (kLoopSteps / kChains * kChains * kLoops * warps);
    };
    row(measure, name, warps, kChains);
  }
}

template <typename Chain>
void latency_and_rate(const char* name) {
  chain_rows<Chain, 1>(name, {1, 4, 8, 16, 32});
  chain_rows<Chain, 4>(name, {1, 4, 32});
}

constexpr const char* kChainHeader = "operation,warps,chains,cycles_per_warp_op";
