#include "warpline/cuda/program_code.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "warpline/cuda/runtime.h"
#include "warpline/isa/demangle.h"

namespace warpline::cuda {
namespace {

/// The executable or library that holds `address`.
std::string file_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? basename(info.dli_fname) : "the program";
}

Unsupported refusal(const ProgramCode::Binary& binary, const std::string& wanted, cudaError_t code,
                    const char* reason) {
  return {code, fmt::format("cannot load {} from {}: {}", isa::demangled(wanted), binary.file, reason)};
}

}  // namespace

ProgramCode::Binary& ProgramCode::add(const void* wrapper) {
  std::string file = file_holding(wrapper);
  const std::lock_guard lock(mutex_);
  return binaries_.emplace_back(Binary{wrapper, std::move(file)});
}

void ProgramCode::add_symbol(Binary& binary, const void* host_address, const char* device_name) {
  const std::lock_guard lock(mutex_);
  symbols_.emplace(host_address, Symbol{&binary, device_name});
}

void ProgramCode::add_managed(Binary& binary, void** pointer, const char* device_name) {
  const std::lock_guard lock(mutex_);
  add_symbol(binary, pointer, device_name);
  binary.managed_pointers.emplace(device_name, pointer);
}

void ProgramCode::remove(const Binary& binary) {
  const std::lock_guard lock(mutex_);
  std::erase_if(symbols_, [&](const auto& entry) { return entry.second.binary == &binary; });
  binaries_.remove_if([&](const Binary& other) { return &other == &binary; });
}

ProgramCode::Binary& ProgramCode::add_loaded(driver::Device& device, Binary binary) {
  const std::lock_guard lock(mutex_);
  place(device, binary);
  return binaries_.emplace_back(std::move(binary));
}

ProgramCode::Binary& ProgramCode::binary(const void* handle) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(binaries_, [&](const Binary& binary) { return &binary == handle; });
  require(found != binaries_.end(), cudaErrorInvalidResourceHandle);
  return *found;
}

void ProgramCode::unload(driver::Device& device, const Binary& binary) {
  driver::Module* module = binary.module;
  remove(binary);
  if (module != nullptr) device.unload(*module);
}

const void* ProgramCode::kernel(driver::Device& device, Binary& binary, const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (load(device, binary, name).function(name) == nullptr) return nullptr;
  const auto [handle, is_new] = binary.kernels.insert(name);
  if (is_new) add_symbol(binary, &*handle, name.c_str());
  return &*handle;
}

std::vector<const void*> ProgramCode::kernels(driver::Device& device, Binary& binary) {
  module(device, binary);
  // The GPU has no list to give, so each word after ".entry" is put to it.
  constexpr std::string_view kDirective = ".entry";
  const std::string& ptx = binary.code->ptx;
  std::vector<const void*> found;
  for (std::size_t at = 0; (at = ptx.find(kDirective, at)) != std::string::npos;) {
    at = std::min(ptx.find_first_not_of(" \t\r\n", at + kDirective.size()), ptx.size());
    const void* handle = kernel(device, binary, ptx.substr(at, ptx.find_first_of(" \t\r\n({;", at) - at));
    if (handle != nullptr && std::ranges::count(found, handle) == 0) found.push_back(handle);
  }
  return found;
}

driver::Module& ProgramCode::module(driver::Device& device, Binary& binary) {
  const std::lock_guard lock(mutex_);
  return load(device, binary, "device code");
}

driver::Function& ProgramCode::function(driver::Device& device, const void* handle) {
  const std::lock_guard lock(mutex_);
  Symbol& kernel = symbol(handle, cudaErrorInvalidDeviceFunction);
  if (kernel.function != nullptr) return *kernel.function;

  Binary& binary = *kernel.binary;
  kernel.function = load(device, binary, kernel.name).function(kernel.name);
  if (kernel.function == nullptr && binary.code->lacks_a_part) {
    throw refusal(binary, kernel.name, cudaErrorNoKernelImageForDevice, ImageError::no_ptx().what());
  }
  require(kernel.function != nullptr, cudaErrorInvalidDeviceFunction);
  const auto& registers = binary.code->registers;
  if (registers.contains(kernel.name)) kernel.function->set_registers(registers.at(kernel.name));
  if (kernel.function->registers() > binary.max_registers) kernel.function->set_registers(binary.max_registers);
  return *kernel.function;
}

driver::Variable ProgramCode::variable(driver::Device& device, const void* handle) {
  const std::lock_guard lock(mutex_);
  if (managed_handles_.contains(handle)) handle = managed_handles_.at(handle);
  const Symbol& found = symbol(handle, cudaErrorInvalidSymbol);
  const auto variable = load(device, *found.binary, found.name).variable(found.name);
  require(variable.has_value(), cudaErrorInvalidSymbol);
  return *variable;
}

ProgramCode::Binary& ProgramCode::binary_holding(const void* handle) {
  const std::lock_guard lock(mutex_);
  return *symbol(handle, cudaErrorInvalidDeviceFunction).binary;
}

void ProgramCode::forget_modules() {
  const std::lock_guard lock(mutex_);
  for (auto& entry : symbols_) entry.second.function = nullptr;
  managed_handles_.clear();
  for (Binary& binary : binaries_) {
    // The host uses a managed variable without another call.
    if (std::exchange(binary.module, nullptr) != nullptr && !binary.managed_pointers.empty()) {
      place(session().device(), binary);
    }
  }
}

ProgramCode::Symbol& ProgramCode::symbol(const void* handle, cudaError_t if_unknown) {
  const auto found = symbols_.lower_bound(handle);
  require(found != symbols_.end() && found->first == handle, if_unknown);
  return found->second;
}

driver::Module& ProgramCode::load(driver::Device& device, Binary& binary, const std::string& wanted) {
  if (binary.module != nullptr) return *binary.module;
  try {
    if (!binary.code) binary.code = unpack(readable_from(binary.wrapper), device.properties().compute_capability);
    place(device, binary);
  } catch (const ImageError& error) {
    throw refusal(binary, wanted, error.code(), error.what());
  } catch (const driver::Error& error) {
    if (error.status() != driver::Status::bad_code || device.failure()) throw;
    throw refusal(binary, wanted, cudaErrorInvalidPtx, error.what());
  }
  return *binary.module;
}

void ProgramCode::place(driver::Device& device, Binary& binary) {
  binary.module = &device.try_load(binary.code->ptx, "PTX in " + binary.file);
  for (const auto& [name, pointer] : binary.managed_pointers) {
    if (const auto variable = binary.module->variable(name)) {
      *pointer = pointer_to(variable->address);
      managed_handles_[*pointer] = pointer;
    }
  }
}

ProgramCode& program_code() {
  static ProgramCode code;
  return code;
}

}  // namespace warpline::cuda
