#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "warpline/cuda/device_code.h"
#include "warpline/driver/device.h"

namespace warpline::cuda {

/// The program's device code. What it registers as it starts is neither unpacked nor loaded until it is used.
///
/// A kernel or variable is known by a handle: its host stub's address, or what kernel() gave. One handle serves as a
/// CUfunction, a CUkernel and a cudaKernel_t. A Binary's address serves as a CUmodule, a CUlibrary and a cudaLibrary_t.
class ProgramCode {
 public:
  /// One source file's code, or several that are linked.
  struct Binary {
    const void* wrapper = nullptr;  // If the program registered it.
    std::string file;               // What messages call its source.
    std::optional<DeviceCode> code = {};
    std::uint32_t max_registers = UINT32_MAX;
    driver::Module* module = nullptr;
    std::set<std::string> kernels = {};  // Those whose handles point here.
    std::multimap<std::string, void**> managed_pointers = {};
  };

  // What the program registers.
  Binary& add(const void* wrapper);
  void add_symbol(Binary& binary, const void* host_address, const char* device_name);
  /// The host reaches the variable through `pointer`, which is set whenever the binary is loaded.
  void add_managed(Binary& binary, void** pointer, const char* device_name);
  void remove(const Binary& binary);

  // What it loads for itself.
  /// Throws driver::Error if the PTX is malformed.
  Binary& add_loaded(driver::Device& device, Binary binary);
  [[nodiscard]] Binary& binary(const void* handle);
  void unload(driver::Device& device, const Binary& binary);
  /// Null if there is no such kernel.
  [[nodiscard]] const void* kernel(driver::Device& device, Binary& binary, const std::string& name);
  [[nodiscard]] std::vector<const void*> kernels(driver::Device& device, Binary& binary);

  driver::Module& module(driver::Device& device, Binary& binary);
  [[nodiscard]] driver::Function& function(driver::Device& device, const void* handle);
  [[nodiscard]] driver::Variable variable(driver::Device& device, const void* handle);
  [[nodiscard]] Binary& binary_holding(const void* handle);
  /// Of a function that has been loaded.
  [[nodiscard]] std::uint32_t ptx_architecture(const void* handle) { return binary_holding(handle).code->architecture; }
  /// For a device that has been reset.
  void forget_modules();

 private:
  struct Symbol {
    Binary* binary;
    std::string name;
    driver::Function* function = nullptr;
  };

  Symbol& symbol(const void* handle, cudaError_t if_unknown);
  driver::Module& load(driver::Device& device, Binary& binary, const std::string& wanted);
  void place(driver::Device& device, Binary& binary);

  std::recursive_mutex mutex_;  // A library may register its code while another thread has the device.
  std::list<Binary> binaries_;
  std::multimap<const void*, Symbol> symbols_;  // Each file that uses a template kernel registers the same stub.
  std::map<const void*, const void*> managed_handles_;  // Programs name a managed variable by its own address.
};

ProgramCode& program_code();

}  // namespace warpline::cuda
