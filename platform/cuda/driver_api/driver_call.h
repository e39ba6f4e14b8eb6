// How a call of the driver API is served by the runtime's calls. The two share their handles and their error numbers.
#pragma once

#include <cuda.h>

#include <bit>
#include <functional>
#include <type_traits>

#include "warpline/cuda/runtime.h"

namespace warpline::cuda {

/// May call the runtime, which leaves no trace in cudaGetLastError, and may throw ApiError.
using DriverBody = std::function<cudaError_t()>;

/// For a call that needs nothing before it, one that needs cuInit, and one that needs a current context.
CUresult at_any_time(const DriverBody& body);
CUresult after_init(const DriverBody& body);
CUresult in_context(const DriverBody& body);

/// Not a handle, whose type is never completed.
template <typename T>
concept Sized = !std::is_pointer_v<T> && requires {
  sizeof(T);
};

/// One API's value as the other's type: a number, an address, or a structure that both lay out alike.
template <typename To, typename From>
To as(From value) {
  if constexpr (std::is_pointer_v<To> && std::is_pointer_v<From>) {
    using Target = std::remove_pointer_t<To>;
    using Source = std::remove_pointer_t<From>;
    if constexpr (Sized<Target> && Sized<Source>) {
      static_assert(sizeof(Target) == sizeof(Source));
    }
    return reinterpret_cast<To>(value);
  } else if constexpr (std::is_null_pointer_v<From>) {
    return nullptr;
  } else if constexpr (std::is_pointer_v<To> || std::is_pointer_v<From> || std::is_class_v<To>) {
    return std::bit_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// Makes a runtime call with the driver API's arguments.
template <typename... Parameters, typename... Arguments>
cudaError_t converting(cudaError_t (*runtime_call)(Parameters...), Arguments... arguments) {
  return runtime_call(as<Parameters>(arguments)...);
}

/// The whole of a driver call that does what a runtime call does, in the current context.
template <typename... Parameters, typename... Arguments>
CUresult through(cudaError_t (*runtime_call)(Parameters...), Arguments... arguments) {
  return in_context([&] { return converting(runtime_call, arguments...); });
}

/// The same, for a call that needs no context.
template <typename... Parameters, typename... Arguments>
CUresult without_context(cudaError_t (*runtime_call)(Parameters...), Arguments... arguments) {
  return after_init([&] { return converting(runtime_call, arguments...); });
}

/// For a body that goes on after a runtime call.
inline void check(cudaError_t code) { require(code == cudaSuccess, code); }

/// The end of a body that has one result.
template <typename T, typename Value>
cudaError_t give(T* result, Value value) {
  out(result) = as<T>(value);
  return cudaSuccess;
}

}  // namespace warpline::cuda
