#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "warpline/driver/device.h"

namespace warpline::cuda {

/// The device code that the program registers as it starts. Nothing is unpacked or loaded until it is used.
class ProgramCode {
 public:
  /// One source file's code.
  struct Binary {
    const void* wrapper = nullptr;
    std::string file;  // The executable or library.
    driver::Module* module = nullptr;
    std::uint32_t ptx_architecture = 0;
    std::map<std::string, std::uint32_t> registers = {};
  };

  Binary& add(const void* wrapper);
  /// `host_address` is how the program names the kernel or variable.
  void add_symbol(Binary& binary, const void* host_address, const char* device_name);
  void remove(const Binary& binary);

  [[nodiscard]] driver::Function& function(driver::Device& device, const void* host_address);
  [[nodiscard]] driver::Variable variable(driver::Device& device, const void* host_address);
  /// Of a function that has been loaded.
  [[nodiscard]] std::uint32_t ptx_architecture(const void* host_address);
  /// For a device that has been reset.
  void forget_modules();

 private:
  struct Symbol {
    Binary* binary;
    std::string name;
    driver::Function* function = nullptr;
  };

  static driver::Module& load(driver::Device& device, const Symbol& symbol);

  std::mutex mutex_;  // A library may register its code while another thread has the device.
  std::list<Binary> binaries_;
  std::map<const void*, Symbol> symbols_;
};

ProgramCode& program_code();

}  // namespace warpline::cuda
