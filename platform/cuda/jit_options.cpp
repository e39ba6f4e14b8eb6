#include "warpline/cuda/jit_options.h"

#include <fmt/core.h>

#include "warpline/cuda/device_code.h"
#include "warpline/cuda/runtime.h"

namespace warpline::cuda {

JitOptions::JitOptions(unsigned count, const CUjit_option* options, void** values) {
  require(count == 0 || (options != nullptr && values != nullptr));
  for (unsigned i = 0; i < count; ++i) {
    const auto number = static_cast<std::uint32_t>(address_of(values[i]));
    switch (options[i]) {
      case CU_JIT_MAX_REGISTERS:
        if (number != 0) max_registers_ = number;
        break;
      case CU_JIT_WALL_TIME:
        values[i] = nullptr;  // The host's speed never enters a result.
        break;
      case CU_JIT_INFO_LOG_BUFFER:
      case CU_JIT_ERROR_LOG_BUFFER:
        (options[i] == CU_JIT_INFO_LOG_BUFFER ? information_ : errors_).text = static_cast<char*>(values[i]);
        break;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: {
        Log& log = options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ? information_ : errors_;
        log.size = &values[i];
        log.room = number;
        break;
      }
      case CU_JIT_GLOBAL_SYMBOL_COUNT:
        if (number != 0) throw Unsupported("CU_JIT_GLOBAL_SYMBOL_ADDRESSES");
        break;
      default:
        require(static_cast<unsigned>(options[i]) < CU_JIT_NUM_OPTIONS);
    }
  }
  information_.write("");
  errors_.write("");
}

void JitOptions::Log::write(const std::string& message) const {
  if (text == nullptr || room == 0) return;
  const std::size_t length = message.copy(text, room - 1);
  text[length] = '\0';
  *size = pointer_to(length);
}

void JitOptions::attempt(const std::string& source, const std::function<void()>& step) const {
  const auto fail_with = [&](cudaError_t code, const char* reason) {
    errors_.write(reason);
    const std::string message = fmt::format("cannot load {}: {}", source, reason);
    if (code == cudaErrorNoKernelImageForDevice) throw Unsupported(code, message);  // Hardware could run it.
    session().warn_once(message);
    throw ApiError(code);
  };
  try {
    step();
  } catch (const ImageError& error) {
    fail_with(error.code(), error.what());
  } catch (const driver::Error& error) {
    if (error.status() != driver::Status::bad_code || session().device().failure()) throw;
    fail_with(cudaErrorInvalidPtx, error.what());
  }
}

}  // namespace warpline::cuda
