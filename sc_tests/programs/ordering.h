// Ways to see the order in which work ran.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "check.h"

constexpr int kLong = 30000;  // Cycles; far more than a launch takes.

/// Idles, then appends a digit to a number.
static __global__ void append(volatile int* number, int digit, int idle_cycles = 0) {
  for (const long long start = clock64(); clock64() - start < idle_cycles;) {
  }
  *number = *number * 10 + digit;
}

inline int* new_number() { return upload(std::vector<int>{0}); }
inline int fetch(const int* number) { return download(number, 1)[0]; }

/// Gives the number once all work has finished, and clears it.
inline int take(int* number) {
  EXPECT_OK(cudaDeviceSynchronize());
  const int value = fetch(number);
  EXPECT_OK(cudaMemset(number, 0, sizeof value));
  EXPECT_OK(cudaDeviceSynchronize());
  return value;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  EXPECT_OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  EXPECT_OK(cudaEventCreate(&event));
  return event;
}

/// Makes no API call, and gives up after a long time.
template <typename Condition>
bool eventually(Condition condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(40);
  while (!condition() && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

/// Holds a stream until it is opened.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    const auto hold = [](void* gate) { eventually([gate] { return static_cast<Gate*>(gate)->open_.load(); }); };
    EXPECT_OK(cudaLaunchHostFunc(stream, hold, this));
  }
  ~Gate() {
    open();
    cudaStreamSynchronize(stream_);
  }
  void open() { open_ = true; }

 private:
  cudaStream_t stream_;
  std::atomic<bool> open_{false};
};
