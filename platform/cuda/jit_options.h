#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <string>

namespace warpline::cuda {

/// The options of a load or a link. They are the caller's arrays, in which some options are answered.
/// Those that only steer NVIDIA's compiler change nothing.
class JitOptions {
 public:
  /// The runtime's cudaJitOption has the same numbers.
  JitOptions(unsigned count, const CUjit_option* options, void** values);

  [[nodiscard]] std::uint32_t max_registers() const { return max_registers_; }

  /// Runs one step of loading or linking `source`. If the code is at fault, the reason goes to the error log and to
  /// the run's messages, and what is thrown is the call's result.
  void attempt(const std::string& source, const std::function<void()>& step) const;

 private:
  struct Log {
    char* text = nullptr;
    void** size = nullptr;  // The room on the way in, and the length on the way out.
    std::size_t room = 0;

    void write(const std::string& message) const;
  };

  Log information_;
  Log errors_;
  std::uint32_t max_registers_ = UINT32_MAX;
};

}  // namespace warpline::cuda
