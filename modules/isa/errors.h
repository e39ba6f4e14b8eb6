#pragma once

#include <stdexcept>
#include <string>

namespace warpline::isa {

/// Code that is malformed or that uses something unsupported. The message starts with "FILE:LINE: ".
class CodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class FaultKind { illegal_address, misaligned_address, trap, assertion, deadlock, stack_overflow };

/// Ends a kernel. The message names the kernel, the thread and the instruction.
class Fault : public std::runtime_error {
 public:
  Fault(FaultKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] FaultKind kind() const { return kind_; }

 private:
  FaultKind kind_;
};

}  // namespace warpline::isa
