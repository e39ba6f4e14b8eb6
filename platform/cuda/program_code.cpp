#include "warpline/cuda/program_code.h"

#include <dlfcn.h>
#include <fatbinary_section.h>
#include <fmt/core.h>

#include <cstring>

#include "warpline/cuda/cubin.h"
#include "warpline/cuda/errors.h"
#include "warpline/cuda/fat_binary.h"
#include "warpline/isa/demangle.h"

namespace warpline::cuda {
namespace {

/// The executable or library that holds `address`.
std::string file_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? basename(info.dli_fname) : "the program";
}

}  // namespace

ProgramCode::Binary& ProgramCode::add(const void* wrapper) {
  std::string file = file_holding(wrapper);
  const std::lock_guard lock(mutex_);
  return binaries_.emplace_back(Binary{wrapper, std::move(file)});
}

void ProgramCode::add_symbol(Binary& binary, const void* host_address, const char* device_name) {
  const std::lock_guard lock(mutex_);
  symbols_.try_emplace(host_address, Symbol{&binary, device_name});
}

void ProgramCode::remove(const Binary& binary) {
  const std::lock_guard lock(mutex_);
  std::erase_if(symbols_, [&](const auto& entry) { return entry.second.binary == &binary; });
  binaries_.remove_if([&](const Binary& other) { return &other == &binary; });
}

driver::Function& ProgramCode::function(driver::Device& device, const void* host_address) {
  const std::lock_guard lock(mutex_);
  const auto found = symbols_.find(host_address);
  require(found != symbols_.end(), cudaErrorInvalidDeviceFunction);
  Symbol& symbol = found->second;
  if (symbol.function == nullptr) {
    symbol.function = load(device, symbol).function(symbol.name);
    require(symbol.function != nullptr, cudaErrorInvalidDeviceFunction);
    const auto& registers = symbol.binary->registers;
    if (registers.contains(symbol.name)) symbol.function->set_registers(registers.at(symbol.name));
  }
  return *symbol.function;
}

driver::Variable ProgramCode::variable(driver::Device& device, const void* host_address) {
  const std::lock_guard lock(mutex_);
  const auto found = symbols_.find(host_address);
  require(found != symbols_.end(), cudaErrorInvalidSymbol);
  const auto variable = load(device, found->second).variable(found->second.name);
  require(variable.has_value(), cudaErrorInvalidSymbol);
  return *variable;
}

std::uint32_t ProgramCode::ptx_architecture(const void* host_address) {
  const std::lock_guard lock(mutex_);
  return symbols_.at(host_address).binary->ptx_architecture;
}

void ProgramCode::forget_modules() {
  const std::lock_guard lock(mutex_);
  for (Binary& binary : binaries_) binary.module = nullptr;
  for (auto& entry : symbols_) entry.second.function = nullptr;
}

driver::Module& ProgramCode::load(driver::Device& device, const Symbol& symbol) {
  Binary& binary = *symbol.binary;
  if (binary.module != nullptr) return *binary.module;

  const auto refusal = [&](cudaError_t code, const std::string& reason) {
    return Unsupported(code,
                       fmt::format("cannot load {} from {}: {}", isa::demangled(symbol.name), binary.file, reason));
  };
  const auto& wrapper = *static_cast<const __fatBinC_Wrapper_t*>(binary.wrapper);
  if (wrapper.version == FATBINC_LINK_VERSION) {
    throw refusal(cudaErrorNotSupported,
                  "Warpline cannot link relocatable device code. Rebuild it without -rdc=true and -dc.");
  }
  std::optional<FatBinary::Ptx> ptx;
  try {
    const FatBinary images(wrapper.data);
    const std::uint32_t capability = device.properties().compute_capability;
    ptx = images.ptx(capability);
    if (auto cubin = images.cubin(capability); cubin && ptx) binary.registers = register_counts(std::move(*cubin));
  } catch (const std::runtime_error& error) {
    throw refusal(cudaErrorInvalidKernelImage, fmt::format("its device code is damaged: {}", error.what()));
  }
  if (!ptx) {
    throw refusal(cudaErrorNoKernelImageForDevice,
                  "it holds machine code (SASS) only, and Warpline runs PTX. Rebuild it with -arch=sm_75, or add "
                  "-gencode arch=compute_75,code=compute_75.");
  }
  binary.ptx_architecture = ptx->architecture;
  binary.module = &device.load(ptx->text, "PTX in " + binary.file);
  return *binary.module;
}

ProgramCode& program_code() {
  static ProgramCode code;
  return code;
}

}  // namespace warpline::cuda
