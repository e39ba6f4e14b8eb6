#pragma once

#include <stdexcept>
#include <string>

#include "warpline/command/device_interface.h"

namespace warpline {

/// Stops the GPU until it is reset. Software gets the code and the message in a fault record.
class DeviceFault : public std::runtime_error {
 public:
  DeviceFault(wl_fault code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] wl_fault code() const { return code_; }

 private:
  wl_fault code_;
};

}  // namespace warpline
