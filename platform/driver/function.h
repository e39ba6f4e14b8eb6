#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warpline/command/device_interface.h"
#include "warpline/driver/properties.h"
#include "warpline/driver/types.h"

namespace warpline::driver {

class Streams;

struct Launch {
  isa::Dim3 grid;
  isa::Dim3 block;
  std::uint64_t dynamic_shared_bytes = 0;
  StreamId stream = kDefaultStream;
};

/// A kernel that the GPU has decoded.
class Function {
 public:
  Function(Streams& streams, const Properties& gpu, std::string name, const wl_function_record& record,
           std::vector<wl_parameter> parameters);

  /// `arguments` points to the value of each parameter. A launch that CUDA would refuse throws, and says why.
  void launch(const Launch& launch, std::span<const void* const> arguments) const;

  [[nodiscard]] const std::vector<wl_parameter>& parameters() const { return parameters_; }
  [[nodiscard]] std::uint32_t static_shared_bytes() const { return record_.static_shared_bytes; }
  [[nodiscard]] std::uint32_t local_bytes() const { return record_.local_bytes; }

  /// Per thread: an estimate, until it is given what the real assembler used.
  [[nodiscard]] std::uint32_t registers() const { return real_registers_.value_or(record_.estimated_registers); }
  void set_registers(std::uint32_t registers) { real_registers_ = registers; }

  [[nodiscard]] std::uint32_t max_dynamic_shared_bytes() const { return max_dynamic_shared_bytes_; }
  void allow_dynamic_shared(std::uint64_t bytes);

  [[nodiscard]] std::uint32_t max_block_threads() const;
  /// 0 if such a block cannot run.
  [[nodiscard]] std::uint32_t blocks_per_sm(std::uint32_t threads, std::uint64_t dynamic_shared_bytes) const;

 private:
  void check(const Launch& launch) const;
  [[nodiscard]] bool registers_fit(std::uint32_t threads, std::uint32_t registers) const;
  [[nodiscard]] std::uint32_t registers_for(std::uint32_t threads) const;
  [[nodiscard]] std::uint32_t thread_bound() const;

  Streams& streams_;
  const Properties& gpu_;
  std::string name_;
  wl_function_record record_;
  std::vector<wl_parameter> parameters_;
  std::optional<std::uint32_t> real_registers_;
  std::uint32_t max_dynamic_shared_bytes_;
};

}  // namespace warpline::driver
