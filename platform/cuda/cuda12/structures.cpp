// Calls that take a structure which CUDA 13 made longer. A CUDA 12 program has room only for its start.
#include <cstddef>
#include <cstring>

#include "warpline/cuda/runtime.h"

namespace {

template <typename T>
constexpr size_t kOldBytes = offsetof(T, reserved);
template <>
constexpr size_t kOldBytes<cudaResourceDesc> = offsetof(cudaResourceDesc, res) + sizeof cudaResourceDesc{}.res.pitch2D;

/// Stands for the program's structure for the length of a call.
template <typename T>
class Widened {
 public:
  explicit Widened(const T* old) : given_(old != nullptr) {
    if (given_) std::memcpy(&wide_, old, kOldBytes<T>);
  }
  operator const T*() const { return given_ ? &wide_ : nullptr; }

 private:
  bool given_;
  T wide_{};
};

template <typename T, typename Subject>
cudaError_t narrowed(cudaError_t (*get)(T*, Subject), T* old, Subject subject) {
  T wide{};
  const cudaError_t code = get(old == nullptr ? nullptr : &wide, subject);
  if (code == cudaSuccess && old != nullptr) std::memcpy(old, &wide, kOldBytes<T>);
  return code;
}

}  // namespace

extern "C" {

cudaError_t cuda12PointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return narrowed(cudaPointerGetAttributes, attributes, pointer);
}

cudaError_t cuda12CreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                      const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return cudaCreateTextureObject(texture, Widened(resource), sampling, Widened(view));
}

cudaError_t cuda12GetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return narrowed(cudaGetTextureObjectResourceDesc, resource, texture);
}

cudaError_t cuda12GetTextureObjectResourceViewDesc(cudaResourceViewDesc* view, cudaTextureObject_t texture) {
  return narrowed(cudaGetTextureObjectResourceViewDesc, view, texture);
}

cudaError_t cuda12CreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return cudaCreateSurfaceObject(surface, Widened(resource));
}

cudaError_t cuda12GetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return narrowed(cudaGetSurfaceObjectResourceDesc, resource, surface);
}

}  // extern "C"
