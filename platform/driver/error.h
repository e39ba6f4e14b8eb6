#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace warpline::driver {

enum class Status : std::uint8_t {
  // The call was refused, and the device goes on.
  invalid_value,
  invalid_handle,
  invalid_shape,
  out_of_memory,
  out_of_registers,
  already_pinned,
  not_pinned,
  illegal_state,
  not_supported,  // By CUDA either.
  too_large_to_cooperate,
  capture_unsupported,
  capture_invalidated,
  capture_merge,
  capture_unmatched,
  capture_unjoined,
  capture_isolation,
  capture_implicit,
  capture_wrong_thread,
  captured_event,
  // The device has stopped: everything that needs it throws the same error again.
  bad_code,
  illegal_address,
  misaligned_address,
  trap,
  assertion,
  stack_overflow,
  deadlock,
  spin,
  cycle_bound,
  internal
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

inline void check(bool condition, const char* otherwise, Status status = Status::invalid_value) {
  if (!condition) throw Error(status, otherwise);
}

}  // namespace warpline::driver
