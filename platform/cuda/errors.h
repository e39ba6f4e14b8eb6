#pragma once

#include <cuda_runtime_api.h>

#include <span>
#include <stdexcept>
#include <string>

#include "warpline/driver/error.h"

namespace warpline::cuda {

/// Ends an API call with an error that CUDA would give too.
class ApiError : public std::exception {
 public:
  explicit ApiError(cudaError_t code) : code_(code) {}
  [[nodiscard]] cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

/// Ends an API call that real hardware could serve and Warpline cannot. It fails the run.
class Unsupported : public std::runtime_error {
 public:
  Unsupported(cudaError_t code, const std::string& message) : std::runtime_error(message), code_(code) {}
  explicit Unsupported(const std::string& feature)
      : Unsupported(cudaErrorNotSupported, "the program uses " + feature + ", which Warpline does not support") {}
  [[nodiscard]] cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw ApiError(otherwise);
}

/// What a result pointer points to.
template <typename T>
T& out(T* pointer) {
  if (pointer == nullptr) throw ApiError(cudaErrorInvalidValue);
  return *pointer;
}

/// An array of the program's, which may be null if it is empty.
template <typename T>
std::span<T> array_of(T* first, std::size_t count) {
  require(first != nullptr || count == 0);
  return {first, count};
}

/// For a result that the program need not ask for.
template <typename T, typename Value>
void give_if_wanted(T* result, const Value& value) {
  if (result != nullptr) *result = value;
}

cudaError_t code_of(driver::Status status);
const char* name_of(cudaError_t code);
const char* description_of(cudaError_t code);

}  // namespace warpline::cuda
